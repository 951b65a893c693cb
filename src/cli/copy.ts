import { lstat, mkdir, readdir, readlink, stat } from 'node:fs/promises';
import { basename, join, posix, resolve } from 'node:path';
import type { Files, Workspace } from '../api/chat.js';
import { shellQuote } from '../api/content.js';
import { codeOf, WarmboxError } from '../api/errors.js';
import { fileError, readFileChunks, saveFile } from './local-files.js';

export type CopyReport = { to: string; files: number; warnings: string[] };

/** As with `cp -r`: `folder/.` means what the folder holds. */
const namesContents = (path: string): boolean => /(?:^|\/)\.\.?\/*$|^\/*$/.test(path);

async function isFolderIn(files: Files, path: string): Promise<boolean> {
  try {
    await files.list(`${path}/.`);
    return true;
  } catch (error) {
    if (codeOf(error) === 'NOT_FOUND' || codeOf(error) === 'INVALID_INPUT') return false;
    throw error;
  }
}

/** Copies a file or folder into a sandbox, with its exec bits, links and empty folders. */
export async function copyIn(chat: Workspace, from: string, to: string, signal: AbortSignal): Promise<CopyReport> {
  const cannotRead = (path: string) => (error: unknown) => Promise.reject(fileError(error, 'read', path));
  const source = await stat(from).catch(cannotRead(from));
  const into = !namesContents(from) && (to.endsWith('/') || (await isFolderIn(chat.files, to)));
  const report: CopyReport = { to: into ? posix.join(to, basename(resolve(from))) : to, files: 0, warnings: [] };
  const commands: string[] = [];

  const copy = async (local: string, remote: string, kind: typeof source): Promise<void> => {
    if (kind.isDirectory()) {
      const names = await readdir(local).catch(cannotRead(local));
      commands.push(`mkdir -p -- ${shellQuote(remote)}`);
      for (const name of names) await copy(join(local, name), `${remote}/${name}`, await lstat(join(local, name)));
    } else if (kind.isSymbolicLink()) {
      commands.push(`ln -sfT -- ${shellQuote(await readlink(local))} ${shellQuote(remote)}`);
    } else if (kind.isFile() || kind === source) {
      await chat.files.write(remote, readFileChunks(local), { signal });
      if (kind.mode & 0o100) commands.push(`chmod +x -- ${shellQuote(remote)}`);
      report.files += 1;
    } else report.warnings.push(`${local} was left out: it is not a file, a folder or a link.`);
  };
  await copy(from, report.to, source);

  if (commands.length > 0) {
    const { exitCode, stderr } = await chat.exec('bash -e', { stdin: commands.join('\n'), signal });
    if (exitCode !== 0) throw new WarmboxError('INVALID_INPUT', `The copy to ${report.to} is not whole: ${stderr}`);
  }
  return report;
}

async function makeFolder(path: string): Promise<void> {
  try {
    await mkdir(path);
  } catch (error) {
    // lstat, so that a name which the sandbox chose cannot lead through a link of the user's.
    if (codeOf(error) !== 'EEXIST' || !(await lstat(path)).isDirectory()) throw fileError(error, 'write', path);
  }
}

/** Copies a file or folder out of a sandbox. Nothing is written outside `to`, and no link is made or followed. */
export async function copyOut(files: Files, from: string, to: string, signal: AbortSignal): Promise<CopyReport> {
  const toFolder = (await stat(to).catch(() => undefined))?.isDirectory() ?? false;
  const into = !namesContents(from) && (toFolder || to.endsWith('/'));
  const report: CopyReport = { to: into ? join(to, posix.basename(from)) : to, files: 0, warnings: [] };

  const copyFile = async (remote: string, local: string): Promise<void> => {
    await saveFile(local, await files.stream(remote, { signal }));
    report.files += 1;
  };
  const copyContents = async (remote: string, local: string): Promise<void> => {
    for (const { name, type } of await files.list(remote)) {
      signal.throwIfAborted();
      const path = `${remote}/${name}`;
      if (/^\.{0,2}$|[/\0]/.test(name)) report.warnings.push(`${JSON.stringify(name)} was left out: it is no name.`);
      else if (type === 'file') await copyFile(path, join(local, name));
      else if (type === 'directory')
        await makeFolder(join(local, name)).then(() => copyContents(path, join(local, name)));
      else report.warnings.push(`${path} was left out: it is ${type === 'link' ? 'a link' : 'not a regular file'}.`);
    }
  };

  if (into && !toFolder) await makeFolder(to);
  if (await isFolderIn(files, from)) {
    if (into || !toFolder) await makeFolder(report.to);
    await copyContents(from, report.to);
  } else await copyFile(from, report.to);
  return report;
}
