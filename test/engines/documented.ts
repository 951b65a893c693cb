import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { packageFile } from '../../src/package-files.js';

/** The block of commands in docs/deploy.md that holds this text, so that tests run what users are told to. */
export function documented(text) {
  const blocks = readFileSync(packageFile('docs/deploy.md'), 'utf8').matchAll(/^( *)```sh\n(.*?)^\1```/gms);
  const block = [...blocks].map(([, , commands]) => commands).find((commands) => commands.includes(text));
  if (!block) throw new Error(`No commands in docs/deploy.md hold "${text}".`);
  return block;
}

/** A function that gives a script's stdout, or fails with all its output at the first command that does. */
export function shell({ cwd, env, prefix = [] }) {
  return (script) =>
    new Promise((resolve, reject) => {
      const [program, ...args] = [...prefix, 'bash', '-euo', 'pipefail', '-c', script];
      const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 26 };
      const done = (error, stdout) => (error ? reject(new Error(`${error.message}${stdout}`)) : resolve(stdout.trim()));
      execFile(program, args, options, done).stdin.end();
    });
}
