/** Something that a sandbox uses up and that the kernel does not limit for us. */
export type Watched = {
  limit: number;
  /** When the sandbox last sent anything. */
  lastHeard(): number;
  measure(): Promise<number>;
  onOver(used: number, before: number | undefined): void;
};

export type Watch = {
  /** Measures now, if the sandbox may be at its limit. */
  settle(): Promise<void>;
  end(): void;
};

type Entry = { watched: Watched; used?: number; growthThen: number; measuredAt: number; busy?: Promise<void> };

const QUIET_TICK_MS = 500;
const ALERT_TICK_MS = 100;
const RECHECK_MS = 10_000;
const MIN_GROWTH = 4 * 2 ** 20;
const NEAR_LIMIT = 64 * 2 ** 20;
const MAX_MEASURING = 4;

/**
 * Measuring a sandbox is dear, and reading the whole host's use is cheap. A sandbox cannot have grown by more than the
 * host has, so it is measured only once the host's growth could have taken it past its limit. Idle ones cost nothing.
 */
export function createWatchdog(hostUse: () => number) {
  const entries = new Set<Entry>();
  let timer: NodeJS.Timeout | undefined;
  let lastUse: number | undefined;
  let growth = 0;
  let measuring = 0;
  let ticks = 0;

  function isDue({ watched, used, growthThen, measuredAt, busy }: Entry, now: number): boolean {
    if (busy) return false;
    const room = used === undefined ? 0 : watched.limit - used;
    if (growth - growthThen >= Math.max(MIN_GROWTH, room / 2)) return true;
    // Others may free as much as a sandbox takes, so one that is in use is also measured now and then.
    const isActive = watched.lastHeard() > measuredAt - RECHECK_MS;
    return isActive && now - measuredAt > RECHECK_MS && growth - growthThen >= MIN_GROWTH;
  }

  async function check(entry: Entry): Promise<void> {
    const before = entry.used;
    entry.growthThen = growth;
    measuring++;
    try {
      entry.used = await entry.watched.measure();
      if (entries.has(entry) && entry.used > entry.watched.limit) entry.watched.onOver(entry.used, before);
    } catch {
      // The sandbox ended meanwhile, or the host is out of processes. It is measured again when next due.
    }
    measuring--;
    entry.busy = undefined;
    entry.measuredAt = Date.now();
  }

  function readGrowth(): number {
    const use = hostUse();
    const grown = Math.max(0, use - (lastUse ?? use));
    lastUse = use;
    growth += grown;
    return grown;
  }

  function tick(): void {
    const grown = readGrowth();
    const now = Date.now();
    const due = [...entries].filter((entry) => isDue(entry, now));
    // Half the turns go to those last heard from, and half to those that have waited longest.
    const byWait = ticks++ % 2 === 1;
    due.sort((a, b) => (byWait ? a.measuredAt - b.measuredAt : b.watched.lastHeard() - a.watched.lastHeard()));
    for (const entry of due.slice(0, Math.max(0, MAX_MEASURING - measuring))) entry.busy = check(entry);
    timer = setTimeout(tick, due.length > 0 || grown >= MIN_GROWTH ? ALERT_TICK_MS : QUIET_TICK_MS).unref();
  }

  /** `used` is what the sandbox holds now, if that is known. */
  return (watched: Watched, used: number | undefined): Watch => {
    readGrowth();
    if (entries.size === 0) timer = setTimeout(tick, QUIET_TICK_MS).unref();
    const entry: Entry = { watched, used, growthThen: growth, measuredAt: Date.now() };
    entries.add(entry);
    return {
      async settle() {
        await entry.busy;
        readGrowth();
        const most = (entry.used ?? 0) + growth - entry.growthThen;
        if (most + NEAR_LIMIT < watched.limit) return;
        entry.busy ??= check(entry);
        await entry.busy;
      },
      end() {
        if (entries.delete(entry) && entries.size === 0) clearTimeout(timer);
      },
    };
  };
}
