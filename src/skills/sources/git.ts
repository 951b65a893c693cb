import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { cancelled, codeOf, WarmboxError } from '../../api/errors.js';
import { shown } from '../items.js';
import { type GitLocation, withoutCredentials } from './git-url.js';

type Git = (...args: string[]) => AsyncGenerator<Uint8Array>;

function gitIn(gitDir: string, label: string, signal: AbortSignal | undefined): Git {
  const env = {
    GIT_HTTP_LOW_SPEED_LIMIT: '100',
    GIT_HTTP_LOW_SPEED_TIME: '60',
    ...process.env,
    GIT_DIR: gitDir,
    GIT_TERMINAL_PROMPT: '0',
    // Other transports, such as ext::, run commands.
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  };
  return async function* (...args) {
    const child = spawn('git', args, { env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
    const outcome = new Promise<unknown>((resolve) => child.on('error', resolve).on('close', resolve));
    let complaint = '';
    child.stderr.on('data', (chunk: Buffer) => {
      complaint = (complaint + chunk).slice(0, 500);
    });
    // A transport that git started may outlive it, and hold the pipe open.
    child.on('error', () => child.stdout.push(null));
    try {
      yield* child.stdout;
      const result = await outcome;
      if (result === 0) return;
      if (signal?.aborted) throw cancelled();
      if (codeOf(result) === 'ENOENT') {
        throw new WarmboxError('INVALID_INPUT', `Reading ${label} needs git. Install it, or publish a folder.`);
      }
      const cause = withoutCredentials(complaint.trim().split('\n')[0] ?? '');
      throw new WarmboxError(
        'NOT_FOUND',
        `Cannot read ${label} (${cause}). Check the URL, ref, folder and your access.`,
      );
    } finally {
      child.kill();
    }
  };
}

async function findRefAndFolder(git: Git, location: GitLocation): Promise<{ ref?: string; folder?: string }> {
  if (!location.refAndFolder) return location;
  const listing = await text(git('ls-remote', '--heads', '--tags', '--', location.repository));
  const refs = new Set(['HEAD', ...listing.split('\n').map((line) => line.replace(/^\w+\trefs\/\w+\//, ''))]);
  const parts = location.refAndFolder.split('/');
  for (let length = parts.length; length > 0; length--) {
    const ref = parts.slice(0, length).join('/');
    if (refs.has(ref) || /^[0-9a-f]{40}$/.test(ref)) return { ref, folder: parts.slice(length).join('/') };
  }
  return { folder: location.refAndFolder };
}

/** Gives `use` one commit's folder as a tar. Nothing is checked out, so no hook or submodule ever runs. */
export async function withGitArchive<T>(
  location: GitLocation,
  signal: AbortSignal | undefined,
  use: (tar: AsyncIterable<Uint8Array>, name: string) => Promise<T>,
): Promise<T> {
  const gitDir = await mkdtemp(join(tmpdir(), 'warmbox-git-'));
  const git = gitIn(gitDir, location.label, signal);
  try {
    await text(git('init', '--quiet', '--bare', '--template='));
    const found = await findRefAndFolder(git, location);
    const ref = found.ref || 'HEAD';
    const folder = posix.join('.', found.folder ?? '').replace(/^\.$|^\.\/$|\/$/, '');
    if (/^[-+]|[\s:*\0]/.test(ref) || /^\.\.(?:\/|$)|\0/.test(folder)) {
      const message = `${shown(location.label)} names no ref and folder inside the repository. Write URL#ref:folder.`;
      throw new WarmboxError('INVALID_INPUT', message);
    }
    await text(git('fetch', '--quiet', '--depth=1', '--no-tags', '--', location.repository, ref));
    // The files as they are committed, so that a clone publishes as the same version.
    await mkdir(join(gitDir, 'info'));
    await writeFile(join(gitDir, 'info/attributes'), '* -export-ignore -export-subst -filter\n');
    const name = posix.basename(folder || location.repository.replace(/\/?\.git\/?$/, '').replaceAll(':', '/'));
    return await use(git('-c', 'core.autocrlf=false', 'archive', '--format=tar', `FETCH_HEAD:${folder}`), name);
  } finally {
    await rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
  }
}
