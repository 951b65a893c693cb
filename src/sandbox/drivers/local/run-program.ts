import { spawn } from 'node:child_process';
import { WarmboxError } from '../../../api/errors.js';
import { SYSTEM_PATH } from './host.js';

export type Outcome = { ok: boolean; stdout: string; stderr: string };

/** Runs one of the system's programs to its end. */
export function tryProgram(program: string, args: string[]): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const env = { PATH: SYSTEM_PATH, LC_ALL: 'C' };
    const child = spawn(program, args, { cwd: '/', env, stdio: ['ignore', 'pipe', 'pipe'] });
    let stdout = '';
    let stderr = '';
    child.on('error', reject);
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-2000);
    });
    child.on('close', (code) => resolve({ ok: code === 0, stdout, stderr: stderr.trim() }));
  });
}

export async function runProgram(program: string, args: string[]): Promise<void> {
  const { ok, stderr } = await tryProgram(program, args);
  if (ok) return;
  const code = stderr.includes('No space left') ? 'DISK_FULL' : 'SANDBOX_UNAVAILABLE';
  throw new WarmboxError(code, `${program} failed: ${stderr}`);
}

export async function librariesOf(program: string): Promise<[name: string, path: string][]> {
  const { stdout } = await tryProgram('ldd', [program]);
  return [...stdout.matchAll(/(\S+) => (\/.*) \(0x/g)].map(([, name = '', path = '']) => [name, path]);
}

/** Deletes a tree that a sandbox made. Unlike `fs.rm`, these programs cope with any depth; neither follows a link. */
export async function deleteTree(path: string): Promise<void> {
  if (process.getuid?.() !== 0) await tryProgram('chmod', ['-R', 'u+rwX', '--', path]);
  await runProgram('rm', ['-rf', '--one-file-system', '--', path]);
}

/** For a tree that no sandbox has written to. It goes on after this process ends. */
export async function deleteInBackground(path: string): Promise<void> {
  const options = { cwd: '/', env: { PATH: SYSTEM_PATH }, stdio: 'ignore', detached: true } as const;
  spawn('nice', ['rm', '-rf', '--one-file-system', '--', path], options)
    .on('error', () => {})
    .unref();
}
