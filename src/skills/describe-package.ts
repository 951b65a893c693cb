import { posix } from 'node:path';
import { WarmboxError } from '../api/errors.js';
import type { SkillEntry } from '../api/results/skill.js';
import { type Entry, type FileItem, invalidPackage, readStart, type Source } from './items.js';
import { resolveLinks } from './links.js';
import { listEntries, MANIFEST } from './list-entries.js';
import { toSafeName } from './names.js';
import { readManifest } from './read-manifest.js';
import { ENTRYPOINT, setupHint, straySpaceHint } from './setup-hint.js';
import type { ReadContext } from './sources/open-source.js';
import { decodeText } from './text.js';

const MAX_SKILLS = 2000;
const MAX_WARNINGS = 20;

export type Package = {
  name: string;
  entries: Entry[];
  skills: SkillEntry[];
  hasEntrypoint: boolean;
  setupTimeoutSeconds?: number;
  /** True of the version, however it came. */
  warnings: string[];
  /** True of this source alone, such as what was left out of it. */
  sourceWarnings: string[];
};

function noManifest(label: string, entries: Entry[]): WarmboxError {
  const near = entries.find(({ path }) => /(?:^|\/)skills?\.(?:md|markdown|txt)[^/]*$|\.(?:zip|skill)$/i.test(path));
  const hint = near ? ` It has ${near.path}, which is not one.` : '';
  return invalidPackage(`${label} has no ${MANIFEST}.${hint} Add one at its root or in skills/<name>/.`);
}

function atMost(warnings: string[]): string[] {
  const more = warnings.length - MAX_WARNINGS;
  return more > 1 ? [...warnings.slice(0, MAX_WARNINGS), `There are ${more} more warnings.`] : warnings;
}

/** Checks a source and says what it holds, reading no more of it than its SKILL.md files and entrypoint. */
export async function describePackage(source: Source, context: ReadContext, givenName?: string): Promise<Package> {
  const { label } = source;
  const { entries, name: folderName, warnings: sourceWarnings } = await listEntries(source, context);
  const links = resolveLinks(label, entries);
  const fileAt = (entry: Entry | undefined): FileItem | undefined => {
    const item = (entry?.item.type === 'link' ? links.get(entry.path)?.entry : entry)?.item;
    return item?.type === 'file' ? item : undefined;
  };
  const manifests = entries
    .filter(({ path }) => path === MANIFEST || path.endsWith(`/${MANIFEST}`))
    .sort((a, b) => a.path.split('/').length - b.path.split('/').length);
  if (manifests.length > MAX_SKILLS) {
    throw new WarmboxError('LIMIT_EXCEEDED', `${label} is over the limit of ${MAX_SKILLS} skills. Split it.`);
  }

  const entrypoint = fileAt(entries.find(({ path }) => path === ENTRYPOINT));
  const hasEntrypoint = entrypoint !== undefined;
  const hint = entrypoint ? straySpaceHint(decodeText(await readStart(ENTRYPOINT, entrypoint))) : setupHint(entries);
  const warnings = hint ? [hint] : [];
  const skills: SkillEntry[] = [];
  const pathByName = new Map<string, string>();
  let name = givenName ?? toSafeName(source.exportedName ?? '');
  let setupTimeoutSeconds: number | undefined;
  for (const entry of manifests) {
    const { path } = entry;
    const file = fileAt(entry);
    if (!file) continue;
    if (context.pace.isDue()) await context.pace.pause();
    const manifest = await readManifest(path, file);
    name ||= (path === MANIFEST && manifest.name) || toSafeName(folderName) || manifest.name || 'skill';
    const skillName = manifest.name || toSafeName(posix.basename(posix.dirname(path))) || toSafeName(name) || 'skill';
    const first = pathByName.get(skillName);
    if (first) warnings.push(`${path} has the same name as ${first}, "${skillName}", and gets no link. Rename one.`);
    else pathByName.set(skillName, path);
    skills.push({ name: skillName, description: manifest.description, path });
    warnings.push(...manifest.warnings);
    // A bundle has one entrypoint for all its skills.
    setupTimeoutSeconds = Math.max(setupTimeoutSeconds ?? 0, manifest.setupTimeoutSeconds ?? 0) || undefined;
  }
  if (skills.length === 0) throw noManifest(label, entries);
  return { name, entries, skills, hasEntrypoint, setupTimeoutSeconds, warnings: atMost(warnings), sourceWarnings };
}
