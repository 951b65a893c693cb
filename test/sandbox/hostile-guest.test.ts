import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WarmboxError } from '../../src/api/errors.js';
import { connectGuest } from '../../src/sandbox/guest.js';
import { Frame, frameHeader, frameReader, textFrame } from '../../src/wire/frames.js';
import { settle, streamPair } from '../wire/streams.js';

const never = () => new Promise(() => {});
const egress = { connect: never, lookup: async () => true };
const exec = { command: 'true', cwd: '/', env: {}, stdin: false, timeoutMs: 3_600_000 };
const json = (type, id, value) => textFrame(type, id, JSON.stringify(value));
const many = (count, make) => Buffer.concat(Array.from({ length: count }, (_, index) => make(index)));
const lost = { code: 'SANDBOX_UNAVAILABLE' };

/** A guest that says hello and then only what the test writes. The host's first call after that is channel 3. */
async function scriptedGuest({ patienceMs, answersPings = false } = {}) {
  const [near, far] = streamPair();
  function message(type, id, text) {
    const method = type === Frame.open && JSON.parse(text).method;
    if (method === 'hello') far.write(json(Frame.result, id, { env: {}, resumed: false }));
    if (method === 'ping' && answersPings) far.write(json(Frame.result, id, null));
  }
  far.on('data', frameReader({ message, data() {} })).on('error', () => {});
  return { far, near, guest: await connectGuest(near, { lease: 1, egress, patienceMs }) };
}

test.each([
  ['text', Buffer.from('Segmentation fault\n')],
  ['a huge frame', frameHeader(Frame.result, 3, 2 ** 31)],
  ['broken JSON', textFrame(Frame.result, 3, '{')],
  ['a result of the wrong shape', json(Frame.result, 3, { exitCode: 'zero' })],
  ['an unknown error code', json(Frame.error, 3, { code: 'X', message: '' })],
  ['an answer to no call', json(Frame.result, 99, null)],
  ['data past its window', many(20, () => textFrame(Frame.stdout, 3, 'x'.repeat(100_000)))],
  ['a flood of tiny frames', many(10_000, (index) => textFrame(Frame.stdout + (index % 2), 3, 'x'))],
  ['credit that is not owed', textFrame(Frame.credit, 3, '1')],
  ['an unknown call', json(Frame.open, 2, { method: 'exec', params: exec })],
  ['a call with bad parameters', json(Frame.open, 2, { method: 'egress', params: { host: 'a.test', port: -1 } })],
  [
    'too many calls',
    many(300, (index) => json(Frame.open, 2 + index * 2, { method: 'egress', params: { host: 'a.test', port: 1 } })),
  ],
])('a guest that sends %s is dropped', async (_name, data) => {
  const { guest, far } = await scriptedGuest();
  const call = guest.call('exec', exec, { onData: never });
  far.write(data);
  await expect(call).rejects.toMatchObject(lost);
  expect(guest.isClosed).toBe(true);
  await expect(guest.call('ping', null)).rejects.toMatchObject(lost);
});

test('a guest that calls but never reads is dropped', async () => {
  const { guest, far } = await scriptedGuest();
  far.pause();
  for (let id = 2; id < 100_000 && !guest.isClosed; id += 2) {
    far.write(json(Frame.open, id, { method: 'lookup', params: { host: 'a.test' } }));
    if (id % 100 === 0) await settle();
  }
  expect(guest.isClosed).toBe(true);
});

test("a guest cannot raise the host's own errors", async () => {
  const { guest, far } = await scriptedGuest();
  const call = guest.call('exec', exec);
  far.write(json(Frame.error, 3, { code: 'UNAUTHORIZED', message: 'Sign in again.' }));
  await expect(call).rejects.toMatchObject({ code: 'INTERNAL' });
});

test('a silent guest is noticed, before hello and after', async () => {
  const [near] = streamPair();
  await expect(connectGuest(near, { lease: 1, egress, patienceMs: 60 })).rejects.toMatchObject(lost);
  const { guest } = await scriptedGuest({ patienceMs: 60 });
  await expect(guest.call('exec', exec)).rejects.toThrow('stopped answering');
});

test('a guest that answers pings may take its time, but not ignore a cancel or a timeout', async () => {
  const { guest } = await scriptedGuest({ patienceMs: 60, answersPings: true });
  const call = guest.open('exec', exec);
  await new Promise((resolve) => setTimeout(resolve, 250));
  expect(guest.isClosed).toBe(false);
  call.cancel();
  await expect(call.result).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(guest.isClosed).toBe(true);

  const other = await scriptedGuest({ patienceMs: 60, answersPings: true });
  await expect(other.guest.call('exec', { ...exec, timeoutMs: 1 })).rejects.toThrow('in time');
});

test('any frames at all end in a valid result or a WarmboxError', async () => {
  const exit = fc.record({ exitCode: fc.integer({ min: -2, max: 300 }), timedOut: fc.boolean() });
  const request = fc.record({ method: fc.constantFrom('egress', 'lookup'), params: fc.jsonValue() });
  const value = fc.oneof(fc.jsonValue(), exit, request, fc.constant({ method: 'lookup', params: { host: 'a.test' } }));
  const frame = fc.tuple(fc.nat(10), fc.constantFrom(3, 3, 3, 0, 1, 2, 4), value).map((parts) => json(...parts));
  const chunks = fc.array(fc.oneof({ arbitrary: frame, weight: 9 }, { arbitrary: fc.uint8Array(), weight: 1 }));
  const property = fc.asyncProperty(chunks, async (sent) => {
    const { guest, far } = await scriptedGuest();
    const call = guest.call('exec', exec).catch((error) => error);
    far.end(Buffer.concat(sent));
    const outcome = await call;
    expect(outcome instanceof WarmboxError || (outcome.exitCode >= 0 && outcome.exitCode <= 255)).toBe(true);
    expect(await guest.closed).toMatchObject(lost);
  });
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});
