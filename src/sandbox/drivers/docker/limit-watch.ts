import { createInterface } from 'node:readline';
import type Docker from 'dockerode';
import { INSTALLATION_LABEL, MIB, SANDBOX_LABEL } from './container-settings.js';

const LEAST_PAUSE_MS = 2000;
/** Measuring walks the container's files, so it gets this fraction of the time. */
const MEASURING_SHARE = 1 / 50;
// dockerode's types lack this option.
const WITH_SIZE: Docker.ContainerInspectOptions & { size: true } = { size: true };

export type MemoryWatch = {
  /** Whether the kernel has killed a process of this sandbox for memory since the last time it was asked. */
  take(id: string): boolean;
  /** Listens, unless it does already. */
  start(): Promise<void>;
  close(): void;
};

export function watchMemory(docker: Docker, installation: string): MemoryWatch {
  const hit = new Set<string>();
  const closing = new AbortController();
  let listening: Promise<void> | undefined;
  const forget = (): void => {
    listening = undefined;
  };

  async function listen(): Promise<void> {
    const filters = { event: ['oom', 'destroy'], label: [`${INSTALLATION_LABEL}=${installation}`] };
    const events = await docker.getEvents({ filters: JSON.stringify(filters), abortSignal: closing.signal });
    const lines = createInterface(events.on('close', forget)).on('error', forget);
    lines.on('line', (line) => {
      const id = new RegExp(`"${SANDBOX_LABEL}":"(\\w+)"`).exec(line)?.[1] ?? '';
      if (line.includes('"Action":"oom"')) hit.add(id);
      else hit.delete(id);
    });
  }

  return {
    take: (id) => hit.delete(id),
    start: () => (listening ??= listen().catch(forget)),
    close: () => closing.abort(),
  };
}

/**
 * Calls `onFull` when a container's own files are past the limit and still growing; one that woke past it may delete.
 * Docker has quotas on few file systems. Returns the function that ends the watch.
 */
export function watchDisk(
  container: Docker.Container,
  limitMb: number,
  isNew: boolean,
  onFull: () => void,
): () => void {
  // Room for the state file and a shell's history.
  const slack = MIB;
  let least = isNew ? 0 : Number.POSITIVE_INFINITY;
  let timer: NodeJS.Timeout | undefined = setTimeout(measure, isNew ? LEAST_PAUSE_MS : 0).unref();

  async function measure(): Promise<void> {
    const began = performance.now();
    const found = await container.inspect(WITH_SIZE).catch(() => undefined);
    if (timer === undefined) return;
    if (found && 'SizeRw' in found && typeof found.SizeRw === 'number') {
      if (found.SizeRw > Math.max(limitMb * MIB, least + slack)) return onFull();
      least = Math.min(least, found.SizeRw);
    }
    timer = setTimeout(measure, Math.max(LEAST_PAUSE_MS, (performance.now() - began) / MEASURING_SHARE)).unref();
  }

  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}
