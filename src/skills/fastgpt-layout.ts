import { posix } from 'node:path';
import { shellQuote } from '../api/content.js';
import type { PackageLimits } from '../api/options.js';
import type { SkillEntry } from '../api/results/skill.js';
import { createBudget } from './budget.js';
import { type Entry, fileOf, invalidPackage } from './items.js';
import { resolveLinks } from './links.js';
import { MANIFEST } from './list-entries.js';
import { ENTRYPOINT } from './setup-hint.js';

const GITIGNORE = 'node_modules/\n.venv/\n__pycache__/\n.env\n';

function cannot(name: string, cause: string): Error {
  return invalidPackage(`${name} cannot be put in FastGPT's layout: ${cause}`);
}

/** FastGPT refuses a zip that holds a link, so each becomes a copy of what it leads to. */
function withoutLinks(name: string, entries: Entry[], limits: PackageLimits): Entry[] {
  const links = resolveLinks(name, entries);
  // Links to folders can multiply a package without end.
  const count = createBudget(name, limits);
  const copy = (path: string, entry: Entry | undefined, within: string[]): Entry[] => {
    if (!entry) return [];
    count(path, entry.item);
    const destination = entry.item.type === 'link' ? links.get(entry.path) : undefined;
    if (!destination) return [{ path, item: entry.item }];
    if (destination.entry) return [{ path, item: destination.entry.item }];
    if (within.includes(entry.path)) throw cannot(name, `the link ${entry.path} holds itself. Remove it.`);
    const prefix = destination.path && `${destination.path}/`;
    return entries
      .filter((inner) => inner.path.startsWith(prefix))
      .flatMap((inner) => copy(`${path}/${inner.path.slice(prefix.length)}`, inner, [...within, entry.path]));
  };
  return entries.flatMap((entry) => copy(entry.path, entry, []));
}

/** Runs a moved entrypoint as warmbox would, as FastGPT sets none of its variables. */
function forwardingEntrypoint(folder: string): Entry {
  const script = `#!/usr/bin/env bash
cd ${shellQuote(folder)} || exit
export SKILL_DIR="$PWD"
export SKILL_DATA_DIR="\${SKILL_DATA_DIR:-$HOME/.skill-data/\${PWD##*/}}"
export WARMBOX_ENV="\${WARMBOX_ENV:-/dev/null}" WARMBOX_ON_WAKE="\${WARMBOX_ON_WAKE:-/dev/null}"
mkdir -p "$SKILL_DATA_DIR"
exec bash ${ENTRYPOINT}
`;
  return { path: ENTRYPOINT, item: fileOf(Buffer.from(script), true) };
}

/** Where each skill that is not inside another must go: `skills/<its folder's name>`. */
function planMoves(name: string, skills: SkillEntry[]): Map<string, string> {
  const folders = skills.map(({ path }) => posix.dirname(path));
  const outermost = folders.filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)));
  const moves = new Map(outermost.map((folder) => [folder, `skills/${posix.basename(folder)}`]));
  if (new Set(moves.values()).size < moves.size) throw cannot(name, 'two skills have folders of one name. Rename one.');
  return new Map([...moves].filter(([from, to]) => from !== to));
}

function asBundle(name: string, skills: SkillEntry[], entries: Entry[]): Entry[] {
  const hasEntrypoint = entries.some(({ path }) => path === ENTRYPOINT);
  const single = skills.find(({ path }) => path === MANIFEST);
  if (single) {
    const folder = `skills/${single.name}`;
    const moved = entries.map(({ path, item }) => ({ path: `${folder}/${path}`, item }));
    return hasEntrypoint ? [forwardingEntrypoint(folder), ...moved] : moved;
  }
  const moves = [...planMoves(name, skills)];
  if (hasEntrypoint && moves.length > 0) {
    throw cannot(
      name,
      `its ${ENTRYPOINT} may rely on ${moves[0]?.[0]}/ staying put. Move each skill to skills/<name>/.`,
    );
  }
  return entries.map(({ path, item }) => {
    const [from, to] = moves.find(([folder]) => path.startsWith(`${folder}/`)) ?? ['', ''];
    return { path: to + path.slice(from.length), item };
  });
}

/** `skills/<name>/SKILL.md` for every folder in `skills/`, with `entrypoint.sh` and `.gitignore` at the root. */
export function toFastGptLayout(name: string, skills: SkillEntry[], entries: Entry[], limits: PackageLimits): Entry[] {
  const bundle = asBundle(name, skills, withoutLinks(name, entries, limits));
  const paths = new Set(bundle.map(({ path }) => path));
  if (paths.size < bundle.length) throw cannot(name, 'a skill would land on files in skills/. Move it there yourself.');
  for (const { path, item } of bundle) {
    const folder = /^skills\/[^/]+\//.exec(item.type === 'folder' ? `${path}/` : path)?.[0];
    if (folder && !paths.has(folder + MANIFEST)) {
      throw cannot(name, `${folder} has no ${MANIFEST}. Move that folder out of skills/.`);
    }
  }
  return paths.has('.gitignore') ? bundle : [{ path: '.gitignore', item: fileOf(Buffer.from(GITIGNORE)) }, ...bundle];
}
