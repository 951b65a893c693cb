import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { expect, test } from 'vitest';
import { GREETING_PREFIX } from '../../src/guest/listen-greeting.js';
import { connectGuest } from '../../src/sandbox/guest.js';
import { execParams, startGuest } from './sandbox.js';

// A second guest listens inside the sandbox, as it would in a container, and each owner joins it through the first.
const GUEST = '/.warmbox/guest /.warmbox/guest.cjs';
const outer = await startGuest();
await outer.exec(`${GUEST} listen &`);

async function join(lease) {
  const stream = new Duplex({ read() {}, write: (data, _encoding, done) => call.write(data).then(() => done()) });
  const call = outer.guest.open('exec', execParams(`${GUEST} join`, { stdin: true }), {
    onData: (data) => stream.push(data),
  });
  call.result.finally(() => stream.destroy()).catch(() => {});
  stream.write(`${GREETING_PREFIX}${JSON.stringify({ stamp: 'test', files: [] })}\n`);
  await once(stream, 'data');
  return connectGuest(stream, { lease, egress: {} });
}

test("a newer owner ends the older one's calls, keeps background processes, and fences it out", async () => {
  const first = await join(5);
  expect(first.hello.resumed).toBe(false);
  await first.call('exec', execParams('sleep 661 &'));
  let running;
  await new Promise((onData) => {
    running = first.open('exec', execParams('echo started; sleep 662'), { onData });
  });

  const second = await join(6);
  expect(second.hello.resumed).toBe(true);
  expect(await outer.sh("pgrep -af '^sleep 66' | cut -d' ' -f2-")).toBe('sleep 661\n');
  await expect(running.result).rejects.toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });

  await expect(join(5)).rejects.toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });
  expect(await second.call('ping', null)).toBeNull();
});
