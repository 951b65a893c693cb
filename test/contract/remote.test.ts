import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { startServer } from '../server/start-server.js';
import { failureOf } from './context.js';
import { mistakes, prepareMistakes } from './errors.js';
import { describeContract } from './suite.js';

let box;
afterAll(() => box?.close());

describeContract('Warmbox.connect', async (options) => {
  const { url, key } = await startServer(options);
  box = await Warmbox.connect({ url, apiKey: key });
  return box;
});

describe('an error has the same words, embedded and remote', () => {
  let server;
  beforeAll(async () => {
    server = await startServer();
    await prepareMistakes(server.box);
  });

  test.each(mistakes)('%s', async (_name, _code, act) => {
    const embedded = await failureOf(() => act(server.box, server.box.chat('mistaken', 'chat')));
    const remote = await failureOf(() => act(server.remote, server.remote.chat('mistaken', 'chat')));
    expect([remote.code, remote.message]).toEqual([embedded.code, embedded.message]);
  });
});
