import { join } from 'node:path';
import { expect } from 'vitest';
import { writeTree } from '../../support/folders.js';

/** A chat, as far as every front has one. The unit is the command line's: `run` is one turn and one command. */
export function chatOf(front, app, id) {
  const call = (name, ...args) => front.call(name, app, id, ...args);
  const run = (command = 'true', options = {}) => call('run', command, options);
  return {
    app,
    run,
    /** What a command prints. It must succeed. */
    async output(command) {
      const { exitCode, stdout, everything } = await run(command);
      expect(exitCode, everything).toBe(0);
      return stdout;
    },
    write: (path, data) => call('copyIn', join(writeTree({ data }), 'data'), path),
    read: (path) => call('read', path),
    state: () => call('state'),
    lastTurn: async () => (await call('history')).at(-1),
    clear: () => call('clear'),
    remove: () => call('remove'),
    sleep: () => call('sleep'),
    status: async () => (await front.call('chats', app)).find((chat) => chat.id === id).status,
    sibling: (other) => chatOf(front, app, other),
  };
}
