import { createBudget } from './budget.js';
import { type Child, type Entry, type FolderItem, invalidPackage, type Source, shown, shownList } from './items.js';
import { isLocalOnly, isSystemLitter, readLeaveOut } from './leave-out.js';
import type { ReadContext } from './sources/open-source.js';

export const MANIFEST = 'SKILL.md';
const MAX_NAME_BYTES = 255;
const MAX_WRAPPERS = 8;

/** `name` is that of the innermost wrapper folder, or else the source's. */
export type Listing = { name: string; entries: Entry[]; warnings: string[] };

const isManifest = ([name, item]: Child): boolean => item.type !== 'folder' && /^skill\.md$/i.test(name);

function checkName(label: string, path: string, name: string): void {
  const isTooLong = name.length * 3 > MAX_NAME_BYTES && Buffer.byteLength(name) > MAX_NAME_BYTES;
  // A zip cannot hold a backslash or a drive letter, so a version with one could not be exported.
  if (isTooLong || /^\.{0,2}$|[/\\\0\p{Cs}]/u.test(name) || /^[A-Za-z]:/.test(path)) {
    throw invalidPackage(`${label} has a file name that cannot be deployed, ${shown(path)}. Rename it.`);
  }
}

/** Lists `folder`, asking `keeps` of each child as it comes, so that a limit stops the listing. */
async function listFolder(
  folder: FolderItem,
  { pace }: ReadContext,
  keeps: (child: Child) => boolean,
): Promise<Child[]> {
  const children: Child[] = [];
  for (const [name, item] of await folder.list()) {
    if (pace.isDue()) await pace.pause();
    // macOS stores accents apart from their letters, and scripts that name the file do not.
    const child: Child = [/[^ -~]/.test(name) ? name.normalize('NFC') : name, item];
    if (!isSystemLitter(name) && keeps(child)) children.push(child);
  }
  return children;
}

type Root = { name: string; children: Child[]; outside: string[] };

/** Steps into a folder that only wraps the package, as most archives have. */
async function findRoot(source: Source, context: ReadContext): Promise<Root> {
  const list = (folder: FolderItem): Promise<Child[]> => {
    // .warmboxignore is not known yet, so sizes cannot count.
    const count = createBudget(source.label, { ...context.limits, bytes: Number.POSITIVE_INFINITY });
    return listFolder(folder, context, ([name, item]) => {
      if (!isLocalOnly(name) && name !== '.warmboxignore') count(name, item);
      return true;
    });
  };
  const root: Root = { name: source.name, children: await list(source.root), outside: [] };
  for (let depth = 0; depth < MAX_WRAPPERS; depth++) {
    const [only, second] = root.children.filter(([name]) => !isLocalOnly(name));
    if (second || only?.[1].type !== 'folder') break;
    const children = await list(only[1]);
    const marksRoot = (child: Child): boolean => isManifest(child) || ['skills', 'entrypoint.sh'].includes(child[0]);
    if (only[0] === 'skills' && !children.some(marksRoot)) break;
    root.outside.push(...root.children.map(([name]) => name).filter(isLocalOnly));
    root.name = only[0];
    root.children = children;
  }
  return root;
}

/** A source's files in one fixed order, by the same rules whether it is a folder, an archive or a draft. */
export async function listEntries(source: Source, context: ReadContext): Promise<Listing> {
  const { label } = source;
  const root = await findRoot(source, context);
  const leaveOut = await readLeaveOut(label, root.children);
  const count = createBudget(label, context.limits);
  const entries: Entry[] = [];
  const local = root.outside;
  const special: string[] = [];

  function keeps(prefix: string, [name, item]: Child): boolean {
    const path = prefix + name;
    checkName(label, path, name);
    const verdict = leaveOut(path, name, item.type === 'folder');
    if (verdict === 'local') local.push(item.type === 'folder' ? `${path}/` : path);
    if (verdict !== 'kept') return false;
    count(path, item);
    if (item.type === 'other') special.push(path);
    return item.type !== 'other';
  }

  async function visit(prefix: string, children: Child[], inSkill: boolean): Promise<void> {
    // Inside a skill, a file called skill.md is more likely a page about skills.
    const manifest = children.find(([name]) => name === MANIFEST) ?? (inSkill ? undefined : children.find(isManifest));
    if (manifest) manifest[0] = MANIFEST;
    children.sort(([a], [b]) => (a < b ? -1 : 1));
    let previous: string | undefined;
    for (const [name, item] of children) {
      const path = prefix + name;
      if (name === previous) throw invalidPackage(`${label} holds ${shown(path)} twice. Rename or remove one.`);
      previous = name;
      if (item.type === 'folder') {
        const inner = await listFolder(item, context, (child) => keeps(`${path}/`, child));
        if (inner.length === 0) entries.push({ path, item });
        else await visit(`${path}/`, inner, inSkill || manifest !== undefined);
      } else if (item.type !== 'other') entries.push({ path, item });
    }
  }

  const kept = await listFolder({ type: 'folder', list: () => root.children }, context, (child) => keeps('', child));
  await visit('', kept, false);
  const warnings: string[] = [];
  if (local.length > 0) {
    warnings.push(`Left out ${shownList(local.sort())}. To keep one, add a line "!name" to .warmboxignore.`);
  }
  if (special.length > 0) warnings.push(`Left out ${shownList(special.sort())}: only files, folders and links deploy.`);
  return { name: root.name, entries, warnings };
}
