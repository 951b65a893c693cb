import { WarmboxError } from '../../../../api/errors.js';
import type { SandboxSpec } from '../../../driver.js';
import { type Host, readIfThere } from '../host.js';
import { kill } from '../processes.js';
import { type Cgroup, createCgroup, findParents, type Parents, sweepCgroups } from './cgroups.js';
import { diskUse, filesystemUse, hostMemoryUse, memoryUse, threadCount, workloadsOf } from './usage.js';
import { createWatchdog, type Watch } from './watchdog.js';

const MB = 2 ** 20;
/** Much less would starve a spare on a busy machine, past its steps' timeouts and while it holds kernel locks. */
const BACKGROUND_SHARE = 1 / 8;

export type Subject = {
  folder: string;
  lastHeard(): number;
  /** The host's pid for the sandbox's pid 1. */
  init(): number | undefined;
  end(reason: WarmboxError): void;
};

/** What a launcher must apply. */
export type ProcessLimits = {
  fileBytes: number;
  /** These two are set where no cgroup does their job. */
  processes?: number;
  niceness?: number;
};

/** What is done about one sandbox's limits while it runs. */
export type Confinement = {
  watch(subject: Subject): void;
  promote(): void;
  limitHit(): Promise<string | undefined>;
  release(): Promise<void>;
};

export function ownCgroups(): Parents {
  return findParents(readIfThere('/proc/self/cgroup'), readIfThere('/proc/self/mountinfo'));
}

/** Each step of niceness is a fifth less weight. */
const nicenessFor = (cpus: number) => Math.min(19, Math.max(0, Math.round(-Math.log(cpus) / Math.log(1.25))));

export function openLimits(host: Host, dataDir: string) {
  const watchDisk = createWatchdog(() => filesystemUse(dataDir));
  const watchMemory = createWatchdog(hostMemoryUse);
  let found: Parents | undefined;
  const cgroups = () => (found ??= ownCgroups());

  const processLimits = ({ limits }: SandboxSpec): ProcessLimits => ({
    fileBytes: limits.diskMb * MB,
    processes: cgroups().pids ? undefined : limits.processes,
    niceness: cgroups().cpu ? undefined : nicenessFor(limits.cpus),
  });

  function confine({ limits, background, create }: SandboxSpec, cgroup: Cgroup): Confinement {
    const parents = cgroups();
    cgroup.apply({ ...limits, cpus: limits.cpus * (background ? BACKGROUND_SHARE : 1) });
    const names = {
      memory: `the memory limit of ${limits.memoryMb} MB`,
      hostMemory: 'the limit of the memory that all sandboxes share',
      processes: `the limit of ${limits.processes} processes`,
      disk: `the disk limit of ${limits.diskMb} MB`,
    };
    const seen = { memoryKills: 0, memoryFull: 0, refusedForks: 0 };
    let disk: Watch | undefined;
    let memory: Watch | undefined;
    let subject: Subject | undefined;
    let hit: string | undefined;

    function guardDisk({ folder, lastHeard, init, end }: Subject): Watch {
      const limit = limits.diskMb * MB;
      const onOver = (used: number, before: number | undefined) => {
        // One that is over its limit may still run, so that files can be deleted, but not grow.
        if (before === undefined || used < before + MB) return;
        hit = names.disk;
        const pid = init();
        for (const workload of pid ? workloadsOf(pid) : []) kill(workload);
        if (before > limit) end(new WarmboxError('DISK_FULL', `The sandbox is over ${names.disk}. Delete some files.`));
      };
      return watchDisk({ limit, lastHeard, measure: () => diskUse(host, folder), onOver }, create ? 0 : undefined);
    }

    function guardMemory({ lastHeard, init, end }: Subject): Watch {
      const limit = limits.memoryMb * MB;
      let sizes = new Map<number, number>();
      const measure = async () => {
        const pid = init();
        if (!pid) return 0;
        const { total, byProcess } = await memoryUse(pid);
        sizes = byProcess;
        return total;
      };
      const onOver = (used: number) => {
        hit = names.memory;
        const pid = init();
        const sizeOf = (workload: number) => sizes.get(workload) ?? 0;
        let left = used;
        for (const workload of (pid ? workloadsOf(pid) : []).sort((a, b) => sizeOf(b) - sizeOf(a))) {
          if (left <= limit) return;
          kill(workload);
          left -= sizeOf(workload);
        }
        if (left > limit) end(new WarmboxError('SANDBOX_UNAVAILABLE', `The sandbox ended because it reached ${hit}.`));
      };
      return watchMemory({ limit, lastHeard, measure, onOver }, 0);
    }

    function hasRisen(counter: keyof typeof seen): boolean {
      const before = seen[counter];
      seen[counter] = cgroup[counter]();
      return seen[counter] > before;
    }

    /** An rlimit keeps no count of what it refused, so this goes by how full the sandbox is. */
    function isCrowded(): boolean {
      const pid = parents.pids ? undefined : subject?.init();
      return pid !== undefined && threadCount(pid) >= limits.processes * 0.9 - 4;
    }

    return {
      watch(watched) {
        subject = watched;
        disk = guardDisk(watched);
        if (!parents.memory) memory = guardMemory(watched);
      },
      promote() {
        if (subject) cgroup.setShare(limits.cpus);
      },
      async limitHit() {
        if (subject && !hit) await disk?.settle();
        const [killed, refused] = [hasRisen('memoryKills'), hasRisen('refusedForks') || isCrowded()];
        const memoryName = hasRisen('memoryFull') ? names.memory : names.hostMemory;
        const limit = hit ?? (killed ? memoryName : refused ? names.processes : undefined);
        hit = undefined;
        return limit;
      },
      release() {
        subject = undefined;
        disk?.end();
        memory?.end();
        return cgroup.remove();
      },
    };
  }

  return { processLimits, confine, createCgroup: () => createCgroup(cgroups()), sweep: () => sweepCgroups(cgroups()) };
}
