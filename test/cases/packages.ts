import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { rawZip } from '../skills/fixtures.js';
import { skillFolder, writeTree } from '../support/folders.js';

export const fileWith = (name, data) => join(writeTree({ [name]: data }), name);

/** The path of a zip with exactly these entries. */
export const zipFile = (entries, name = 'upload.zip') => fileWith(name, rawZip(entries).data);

export function folderWithLinks(name, files, links) {
  const folder = skillFolder(name, files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(folder, path));
  return folder;
}

/** The first turn of a chat that has this version, with a command in the version's folder. */
export async function deployed(front, { name, versionId }, command) {
  const chat = await front.chatWith({ skills: [`${name}@${versionId}`] });
  return { ...(await chat.run(`cd projects/${versionId} && ${command}`)), chat };
}
