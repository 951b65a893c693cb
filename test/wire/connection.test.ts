import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Connection, MAX_GUEST_CALLS } from '../../src/wire/connection.js';
import { Frame, frameReader, textFrame } from '../../src/wire/frames.js';
import { WINDOW_BYTES } from '../../src/wire/inbox.js';
import { settle, streamPair } from './streams.js';

function connected(serve) {
  const [near, far] = streamPair();
  return [new Connection(near, { side: 'host', serve }), new Connection(far, { side: 'guest', serve })];
}

const echo = (_request, channel) => channel.inbox.read((data, lane) => channel.write(data, lane)).then(() => 'done');

test('frames read the same however the stream is cut', () => {
  const frame = fc.tuple(fc.constantFrom(Frame.note, Frame.end), fc.nat(), fc.string({ unit: 'grapheme' }));
  const property = fc.property(fc.array(frame), fc.integer({ min: 1, max: 40 }), (frames, size) => {
    const stream = Buffer.concat(frames.map((parts) => textFrame(...parts)));
    const seen = [];
    const feed = frameReader({ message: (...parts) => seen.push(parts), data() {} });
    for (let at = 0; at < stream.length; at += size) feed(stream.subarray(at, at + size));
    expect(seen).toEqual(frames);
  });
  fc.assert(property, { seed: 1 });
});

test('calls from both sides at once each get their own data, in order', async () => {
  const sizes = fc.array(fc.oneof(fc.nat(20), fc.nat(700_000)), { maxLength: 6 });
  const property = fc.asyncProperty(fc.array(sizes, { maxLength: 5 }), async (calls) => {
    const sides = connected(echo);
    const check = async (pieces, index) => {
      const { channel, answer } = sides[index % 2].call('echo', null);
      const sent = pieces.map((size, at) => Buffer.alloc(size, `${index}:${at}`));
      for (const data of sent) void channel.write(data);
      channel.end();
      const received = await (async () => {
        const chunks = [];
        for await (const chunk of channel.inbox) chunks.push(chunk);
        return Buffer.concat(chunks);
      })();
      expect(received.equals(Buffer.concat(sent))).toBe(true);
      expect(await answer).toBe('done');
    };
    await Promise.all(calls.map(check));
  });
  await fc.assert(property, { seed: 2, numRuns: 30 });
});

test('a reader that takes nothing holds its sender to one window', async () => {
  let sent = 0;
  const [host] = connected(async (request, channel) => {
    while (request.includes('flood') && !channel.isStopped) {
      await channel.write(Buffer.alloc(10_000));
      sent += 10_000;
    }
    return 'done';
  });
  const flood = host.call('flood', null);
  for (let turn = 0; turn < 200; turn++) await settle();
  expect(await host.call('other', null).answer).toBe('done');
  expect(sent).toBeGreaterThan(WINDOW_BYTES / 2);
  expect(sent).toBeLessThanOrEqual(WINDOW_BYTES);
  flood.cancel();
  expect(await flood.answer).toBe('done');
});

test('a guest at its cap of calls is refused the next, and stays connected', async () => {
  const [host, guest] = connected(echo);
  const calls = Array.from({ length: MAX_GUEST_CALLS }, () => guest.call('echo', null));
  expect(() => guest.call('echo', null)).toThrow('connections open');
  for (const { channel } of calls) channel.end();
  await Promise.all(calls.map(({ answer }) => answer));
  expect(host.isClosed).toBe(false);
});
