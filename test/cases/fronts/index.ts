import { afterAll, beforeAll, describe, expect } from 'vitest';
import { cleanEnv, cliPath, start } from '../../cli/run-cli.js';
import { skillFolder, tempFolder } from '../../support/folders.js';
import { chatOf } from './chat.js';
import { commandLineCalls } from './command-line.js';
import { libraryCalls } from './library.js';

/** The ways in to warmbox. With `ownerLives`, a sandbox stays awake from one call to the next. */
const kinds = [
  { name: 'the library', ownerLives: true, hasCodes: true, calls: libraryCalls },
  { name: 'HTTP', ownerLives: true, hasCodes: true, served: true, calls: libraryCalls },
  { name: 'the command line', calls: (startNode) => commandLineCalls(startNode, { json: false }) },
  {
    name: 'the command line with --json',
    hasCodes: true,
    calls: (startNode) => commandLineCalls(startNode, { json: true }),
  },
];

let apps = 0;

/**
 * One way in, as real processes of the built package. `launcher` is a command that they are started under, and
 * `lasting` puts a server behind the command line, whose own process ends after each call.
 */
export function createFront(kind, { dataDir = tempFolder(), env = {}, launcher = [], lasting = false } = {}) {
  const served = kind.served || (lasting && !kind.ownerLives);
  const running = new Set();
  let server;
  let calls;

  function startNode(args, options = {}) {
    const [program, ...words] = [...launcher, process.execPath, ...args];
    const address = server && { WARMBOX_URL: server.url, WARMBOX_API_KEY: server.key };
    const all = cleanEnv({ WARMBOX_DATA_DIR: dataDir, ...env, ...address, ...options.env });
    const started = start(program, words, { ...options, env: all });
    running.add(started);
    started.ended.then(() => running.delete(started));
    return started;
  }

  async function serve() {
    const { key } = JSON.parse((await startNode([cliPath, 'key', 'create', '--json']).ended).stdout);
    const started = startNode([cliPath, 'serve', '--json', '--quiet', '--port', '0', '--spares', '0']);
    await started.printed('signInUrl');
    return { started, key, url: JSON.parse(started.text('stdout')).url };
  }

  async function signal(processes, name) {
    for (const { child, ended } of processes) {
      child.kill(name);
      await ended;
    }
  }

  const front = {
    dataDir,
    ownerLives: kind.ownerLives || served,
    call: (...args) => calls(...args),
    publish: (path, options) => calls('publish', path, options),
    saveApp: (app) => calls('saveApp', { network: 'none', ...app }),
    pids: () => [...running].map(({ child }) => child.pid),
    /** What a refused call rejects with. People are shown no code. */
    error: (code, pattern) => ({ ...(kind.hasCodes && { code }), message: expect.stringMatching(pattern) }),

    /** Saves an app of its own and returns its first chat. `entrypoints` publishes and binds a skill for each. */
    async chatWith({ entrypoints = {}, skills = [], ...settings } = {}) {
      const id = `app-${++apps}`;
      for (const [name, script] of Object.entries(entrypoints)) {
        await front.publish(skillFolder(name, { 'entrypoint.sh': script }));
      }
      await front.saveApp({ id, skills: [...skills, ...Object.keys(entrypoints)], ...settings });
      return chatOf(front, id, 'first');
    },

    async open() {
      if (served) server = await serve();
      calls = kind.calls(startNode);
    },
    killOwner: () => signal(server ? [server.started] : [...running], 'SIGKILL'),
    async close() {
      await signal([...running].reverse(), 'SIGTERM');
      server = undefined;
    },
  };
  return front;
}

/** A front that is open for the tests of the current `describe`. */
export function useFront(kind, options) {
  const front = createFront(kind, options);
  beforeAll(() => front.open());
  afterAll(() => front.close());
  return front;
}

export function throughEachFront(defineTests) {
  for (const kind of kinds) describe(`through ${kind.name}`, () => defineTests(kind));
}
