import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll } from 'vitest';
import { connect } from '../../src/client/connect.js';
import { serve } from '../../src/server/serve.js';
import { tempFolder } from '../support/folders.js';

const started = [];

afterAll(async () => {
  await Promise.all(started.map(({ remote }) => remote.close()));
  await Promise.all(started.map(({ close }) => close()));
});

/** One HTTP request, with any headers: `fetch` would replace Host and normalise the path. */
export function send(url, method, path, { headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { method, path, headers }, async (response) => {
      const text = String(await buffer(response));
      const json = text && response.headers['content-type'] === 'application/json' ? JSON.parse(text) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text, json, code: json?.error?.code });
    })
      .on('error', reject)
      .end(body?.constructor === Object ? JSON.stringify(body) : body);
  });
}

export const bearer = (key) => ({ authorization: `Bearer ${key}` });

/** A server on a fresh data folder and a free port, with an admin's client. Both are closed after the test file. */
export async function startServer(options = {}) {
  const server = await serve({ dataDir: tempFolder(), port: 0, log: false, spares: 0, drainSeconds: 2, ...options });
  const key = server.firstKey ?? (await server.box.keys.create()).key;
  const running = {
    ...server,
    key,
    remote: await connect({ url: server.url, apiKey: key }),
    /** As an admin. */
    call: (method, path, body, headers) =>
      send(server.url, method, path, { body, headers: { ...bearer(key), ...headers } }),
    /** With nothing but `headers`. */
    bare: (method, path, headers, body) => send(server.url, method, path, { body, headers }),
  };
  started.push(running);
  return running;
}
