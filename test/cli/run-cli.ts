import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { tempFolder } from '../support/folders.js';

export const cliPath = resolve('dist/cli.cjs');

const running = new Set();
afterAll(() =>
  Promise.all(
    [...running].map((child) => {
      child.kill('SIGTERM');
      return once(child, 'close');
    }),
  ),
);

/** The environment less whatever would point warmbox at the developer's own data. */
export function cleanEnv(more = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(WARMBOX_|NO_COLOR|FORCE_COLOR)/.test(name));
  return { ...Object.fromEntries(inherited), ...more };
}

/** Starts a program, and keeps what it prints: of each stream, the last `keptChunks` reads. */
export function start(program, args, { input, keptChunks = Number.POSITIVE_INFINITY, ...options } = {}) {
  const child = spawn(program, args, { stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'], ...options });
  running.add(child);
  if (input !== undefined && input !== 'open') child.stdin.end(input);
  const chunks = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => chunks[name].push(chunk) > keptChunks && chunks[name].shift());
  }
  const text = (name) => Buffer.concat(chunks[name]).toString();
  const ended = once(child, 'close').then(([code]) => {
    running.delete(child);
    return { code, stdout: text('stdout'), stderr: text('stderr'), bytes: Buffer.concat(chunks.stdout) };
  });
  const printed = (pattern) =>
    vi.waitFor(() => expect(text('stdout') + text('stderr')).toMatch(pattern), { timeout: 40_000, interval: 20 });
  return { child, ended, printed, text };
}

/** The built command line, on a data folder of its own unless `env` says otherwise. */
export function openCli(env = { WARMBOX_DATA_DIR: tempFolder() }) {
  const begin = (args, options = {}) =>
    start(process.execPath, [cliPath, ...args], { ...options, env: cleanEnv({ ...env, ...options.env }) });
  const run = (args, options) => begin(args, options).ended;
  const ok = async (args, options) => {
    const result = await run(args, options);
    expect(result.code, result.stdout + result.stderr).toBe(0);
    return result;
  };
  const json = async (args, options) => JSON.parse((await ok(['--json', ...args], options)).stdout);
  /** Under a real pseudo-terminal; `line` is a shell line in which `warmbox` is defined. */
  const onTerminal = (line) =>
    start('script', ['-qefc', `warmbox() { "$NODE" "$CLI" "$@"; }; stty cols 100 rows 30; ${line}`, '/dev/null'], {
      input: 'open',
      env: cleanEnv({ ...env, NODE: process.execPath, CLI: cliPath, SHELL: '/bin/bash', TERM: 'xterm' }),
    });
  return { env, begin, run, ok, json, onTerminal };
}

export const statuses = ({ report }) => report.steps.map((step) => step.status);
