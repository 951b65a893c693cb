import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { afterAll, expect } from 'vitest';
import { childrenOf, descendantsOf, statusOf } from '../../../src/sandbox/drivers/local/processes.js';
import { tempFolder } from '../../support/folders.js';

const OPERATIONS = 'start run stop promote limitHit remove snapshot removeSnapshot list sweep diagnose'.split(' ');
const endings = [];

afterAll(() => Promise.all(endings.map((end) => end())));

function bundleFor(user) {
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(user.checkout, join(folder, 'node_modules/warmbox'));
  const entry = fileURLToPath(new URL('./owner-process.ts', import.meta.url));
  const outfile = join(folder, 'owner.mjs');
  buildSync({ entryPoints: [entry], outfile, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}

/** The local driver, run by `user`. `prepare` is a script that first rearranges the owner's private view of the files. */
export function startOwner(user, { dataDir = join(user.home, 'data'), env = {}, node, prepare, extraFiles = [] } = {}) {
  user.bundle ??= bundleFor(user);
  const command = user.node([user.bundle, dataDir], node).flat();
  const rights = process.getuid() === 0 ? [] : ['--map-root-user'];
  const [program, ...args] = prepare
    ? ['unshare', '--mount', ...rights, 'sh', '-ec', `${prepare}\nexec "$@"`, 'sh', ...command]
    : command;
  const child = spawn(program, args, {
    env: { ...user.env, ...env },
    stdio: ['ignore', 'inherit', 'inherit', 'ipc', ...extraFiles],
    serialization: 'advanced',
  });
  const exited = once(child, 'exit');
  const waiting = new Map();
  let calls = 0;
  child.on('message', ({ call, result, error }) => {
    const { resolve, reject } = waiting.get(call);
    waiting.delete(call);
    error ? reject(Object.assign(new Error(error.message), error)) : resolve(result);
  });
  child.on('exit', () => {
    for (const { reject } of waiting.values()) reject(new Error('The owner has ended.'));
  });
  const remote =
    (name) =>
    (...args) =>
      new Promise((resolve, reject) => {
        waiting.set(++calls, { resolve, reject });
        child.send({ call: calls, name, args });
      });

  const owner = {
    ...Object.fromEntries(OPERATIONS.map((name) => [name, remote(name)])),
    dataDir,
    pid: child.pid,
    folderOf: (id) => join(dataDir, 'local/sandboxes', id),
    /** Those of its sandboxes, less the launcher that waits for the next one. */
    processes: () =>
      childrenOf(child.pid).flatMap((launcher) =>
        childrenOf(launcher)
          .filter((pid) => statusOf(pid)?.name === 'bwrap')
          .flatMap((init) => [launcher, init, ...descendantsOf(init)]),
      ),
    /** The output of a command that must succeed. */
    async output(id, command) {
      const { exitCode, output } = await owner.run(id, command);
      expect(exitCode, `${command}\n${output.slice(-3000)}`).toBe(0);
      return output;
    },
    kill() {
      child.kill('SIGKILL');
      return exited;
    },
    end() {
      if (child.connected) child.disconnect();
      child.kill('SIGCONT');
      return exited;
    },
  };
  endings.push(owner.end);
  return owner;
}
