import { readFileSync, statfsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { throughEachFront } from './fronts/index.js';
import { frontOnSmallDisk } from './private-mounts.js';

const MB = 2 ** 20;
const peaksIn = (status) => [...status.matchAll(/^VmHWM:\s*(\d+) kB/gm)].map(([, kb]) => kb * 1024);

function statusOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return '';
  }
}

/** The most memory that any of the front's processes has held, and the most disk in use, nameless files included. */
function watchPeaks(front, disk) {
  const peaks = { memory: 0, disk: 0 };
  const timer = setInterval(() => {
    const { blocks, bfree, bsize } = statfsSync(disk);
    peaks.disk = Math.max(peaks.disk, (blocks - bfree) * bsize);
    peaks.memory = Math.max(peaks.memory, ...peaksIn(front.pids().map(statusOf).join('')));
  }, 20);
  onTestFinished(() => clearInterval(timer));
  return peaks;
}

throughEachFront((kind) => {
  test('a gigabyte of output, or an endless line, fills neither memory nor disk, and its end is kept', async () => {
    const { front, disk } = await frontOnSmallDisk(kind);
    const peaks = watchPeaks(front, disk);
    const gigabyte = 'yes | head -c 1G; echo end';
    const endless = `yes xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx | tr -d '\\n'`;

    const lines = await front.chatWith({ startupScript: gigabyte, setupTimeoutSeconds: 200 });
    const flooded = await lines.run(`${gigabyte}; cat /proc/[0-9]*/status | grep VmHWM >&2`, { timeoutSeconds: 200 });
    expect(flooded.steps).toMatchObject([{ status: 'ran', truncated: true, log: `${'y\n'.repeat(4094)}end\n` }]);
    expect(flooded.stdout.slice(-8)).toBe('y\ny\nend\n');

    const line = await front.chatWith({ startupScript: endless, setupTimeoutSeconds: 2 });
    const stopped = await line.run(endless, { timeoutSeconds: 2 });
    expect([stopped.exitCode, stopped.stdout.slice(-4)]).toEqual([124, 'xxxx']);
    expect((await line.lastTurn()).steps).toMatchObject([
      { status: 'timeout', truncated: true, log: 'x'.repeat(8192) },
    ]);

    const inSandbox = Math.max(...peaksIn(flooded.stderr));
    for (const memory of [peaks.memory, inSandbox]) expect(memory / MB).toSatisfy((mb) => mb > 10 && mb < 300);
    expect(peaks.disk).toBeLessThan(5 * MB);
  }, 500_000);
});
