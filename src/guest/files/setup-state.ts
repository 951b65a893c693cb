import { readdirSync, renameSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type GuestCalls, MAX_STATE_BYTES, PROJECTS, SKILL_LINKS, STATE_FILE } from '../../wire/protocol.js';
import { attempt, explain } from '../failures.js';
import { readSmallText } from './read.js';
import { forceFolder, removeTreeNow } from './remove.js';
import { statOf, targetOf } from './walk.js';

function namesOfKind(folder: string, kind: 'isDirectory' | 'isSymbolicLink'): string[] {
  const entries = attempt(() => statOf(folder) && readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry[kind]()).map((entry) => entry.name);
}

export function inspect(): GuestCalls['inspect']['result'] {
  return {
    state: readSmallText(STATE_FILE, MAX_STATE_BYTES) ?? null,
    projects: namesOfKind(PROJECTS, 'isDirectory').filter((name) => !name.startsWith('.')),
    links: namesOfKind(SKILL_LINKS, 'isSymbolicLink'),
  };
}

export function writeState({ text }: { text: string }): null {
  // One fixed name, so that what a killed write leaves is replaced by the next.
  const stage = `${STATE_FILE}.new`;
  try {
    forceFolder(dirname(STATE_FILE));
    removeTreeNow(stage);
    if (statOf(STATE_FILE)?.isDirectory()) removeTreeNow(STATE_FILE);
    writeFileSync(stage, text, { flag: 'wx' });
    renameSync(stage, STATE_FILE);
    return null;
  } catch (error) {
    throw explain(error, STATE_FILE);
  }
}

/** Whether `link` made this one, not the chat. */
export function isSkillLink(path: string): boolean {
  return dirname(path) === SKILL_LINKS && attempt(() => targetOf(path))?.startsWith(`${PROJECTS}/`) === true;
}

export function link({ links }: GuestCalls['link']['params']): GuestCalls['link']['result'] {
  const wanted = new Map(Object.entries(links));
  for (const name of namesOfKind(SKILL_LINKS, 'isSymbolicLink')) {
    const path = `${SKILL_LINKS}/${name}`;
    if (targetOf(path) === wanted.get(name)) wanted.delete(name);
    else if (isSkillLink(path)) unlinkSync(path);
  }
  if (wanted.size === 0) return { blocked: [] };
  if (statOf(SKILL_LINKS)?.isFile()) return { blocked: [...wanted.keys()] };
  forceFolder(SKILL_LINKS);
  const blocked: string[] = [];
  for (const [name, target] of wanted) {
    if (statOf(`${SKILL_LINKS}/${name}`)) blocked.push(name);
    else symlinkSync(target, `${SKILL_LINKS}/${name}`);
  }
  return { blocked };
}
