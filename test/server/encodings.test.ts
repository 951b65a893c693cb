import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unescapeSegment } from '../../src/api/operations/routes.js';
import { partsBody } from '../../src/client/bodies.js';
import { pathOf } from '../../src/client/remote.js';
import { RateLimit } from '../../src/server/rate-limit.js';
import { PartReader } from '../../src/server/read-parts.js';

const seeded = { seed: 4, numRuns: 300 };

function readerOf(bytes, size) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  return new PartReader(Readable.from(chunks)[Symbol.asyncIterator]());
}

test('any chat id survives a URL parser', () => {
  const ids = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'.~/%2eE\\?#'), maxLength: 4 }),
  );
  fc.assert(
    fc.property(ids, (chat) => {
      const segments = new URL(pathOf('chat.state', { app: 'a', chat }), 'http://localhost').pathname.split('/');
      expect(segments).toHaveLength(7);
      expect(unescapeSegment(decodeURIComponent(segments[5]))).toBe(chat);
    }),
    seeded,
  );
  expect(pathOf('chat.state', { app: 'a', chat: 'chat-42.b' })).toBe('/v1/apps/a/chats/chat-42.b/state');
});

test('parts come out as they went in however the body is split, and a cut body is an error', async () => {
  const parts = fc.array(fc.uint8Array(), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(parts, fc.integer({ min: 1, max: 40 }), fc.nat(), async (sent, size, cut) => {
      const body = await buffer(partsBody(sent));
      const readAll = (reader) => Promise.all(sent.map((_, index) => buffer(reader.part(index))));
      expect(await readAll(readerOf(body, size))).toEqual(sent.map((part) => Buffer.from(part)));
      await expect(readAll(readerOf(body.subarray(0, cut % body.length), size))).rejects.toThrow(/ends inside a part/);
    }),
    seeded,
  );
});

test('a rate limit allows its burst, and then its rate', () => {
  const limit = new RateLimit(10, 20);
  const allowed = (now) => Array.from({ length: 100 }, () => limit.allows('key', now)).filter(Boolean).length;
  expect([allowed(0), allowed(500), allowed(3_600_000)]).toEqual([20, 5, 20]);
});
