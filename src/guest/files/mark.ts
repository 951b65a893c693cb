import { chmodSync, statSync } from 'node:fs';
import { withScratch } from './scratch.js';

/** Files are stamped by a clock that moves in ticks, and so runs behind the real one by less than this. */
const MAX_LAG_MS = 20;

let setupEndedAt = 0;

export function noteSetup(): void {
  setupEndedAt = Date.now();
}

export async function mark(): Promise<{ time: number }> {
  const safe = Date.now() - MAX_LAG_MS;
  if (safe > setupEndedAt + 1) return { time: safe };
  // Waits for a tick, so that setup's last files fall before the mark.
  return withScratch(async (probe) => {
    for (const giveUpAt = Date.now() + MAX_LAG_MS; ; ) {
      chmodSync(probe, 0o700);
      const time = Math.floor(statSync(probe).ctimeMs);
      if (time > setupEndedAt || Date.now() > giveUpAt) return { time };
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  });
}
