import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { WarmboxError } from '../../../api/errors.js';
import type { RunningSandbox, SandboxSpec } from '../../driver.js';
import { greet } from '../container/greet.js';
import { CONTAINER_ENV } from '../container/runtime.js';
import { attach } from './attach.js';
import { cpuShares } from './container-settings.js';
import { killContainer } from './containers.js';
import { engineError, unless } from './engine.js';
import { type MemoryWatch, watchDisk } from './limit-watch.js';

const GRACE_MS = 2000;

/** Starts a stopped container and connects to its guest. */
export async function runContainer(
  container: Docker.Container,
  { id, limits, background, create }: SandboxSpec,
  memory: MemoryWatch,
): Promise<RunningSandbox> {
  const { stream, closed, stderr } = await attach(container);
  try {
    await Promise.all([container.start(), memory.start()]);
  } catch (error) {
    stream.destroy();
    throw error;
  }
  memory.take(id);
  // Tied to this run, so that a stalled owner never kills the run of the owner after it.
  const exited = container.wait().then(
    ({ StatusCode }) => `with exit code ${StatusCode}`,
    () => 'as Docker went away',
  );
  const memoryLimit = `the memory limit of ${limits.memoryMb} MiB`;
  const diskLimit = `the disk limit of ${limits.diskMb} MiB`;
  let isDiskFull = false;
  let stopped: Promise<void> | undefined;

  const endWatch = watchDisk(container, limits.diskMb, create, () => {
    isDiskFull = true;
    const cure = "Delete some files, or raise the app's limits.diskMb.";
    stream.destroy(new WarmboxError('DISK_FULL', `The sandbox was stopped for passing ${diskLimit}. ${cure}`));
    stop().catch(() => {});
  });

  function exitsSoon(): Promise<string | undefined> {
    return Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);
  }

  async function halt(): Promise<void> {
    endWatch();
    // The guest exits when its stdin ends, which lets gVisor write back what it has cached.
    stream.destroy();
    if (!(await exitsSoon())) await killContainer(container);
  }

  function stop(): Promise<void> {
    stopped ??= halt().catch((error) => Promise.reject(engineError(error)));
    return stopped;
  }

  async function limitHit(): Promise<string | undefined> {
    if (isDiskFull) return diskLimit;
    // One round trip, so that an event that the engine has by now arrives first.
    await container.inspect().catch(() => {});
    return memory.take(id) ? memoryLimit : undefined;
  }

  void closed.then(async () => {
    endWatch();
    if (stream.destroyed) return;
    const how = (await exitsSoon()) ?? 'its connection';
    const limit = await limitHit();
    const said = stderr();
    const message = `The sandbox ended ${limit ? `at ${limit}` : how}${said ? `: ${said}` : '.'}`;
    stream.destroy(new WarmboxError('SANDBOX_UNAVAILABLE', message));
  });

  try {
    await greet(stream);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    stream,
    env: CONTAINER_ENV,
    limitHit,
    stop,
    async promote() {
      if (background)
        await unless([404, 409], container.update({ CpuShares: cpuShares({ limits, background: false }) }));
    },
  };
}
