import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { toWarmboxError, WarmboxError } from '../../../api/errors.js';
import type { DoctorOptions, Driver, DriverOptions, Finding, RunningSandbox, SandboxSpec } from '../../driver.js';
import { baseProvider } from './base/index.js';
import { wrapScript } from './boot-script.js';
import { foldersIn } from './folders.js';
import { describeHost } from './host.js';
import { discardLauncher, launcherSupply } from './launchers.js';
import { openLimits } from './limits/index.js';
import { restsOnSnapshot } from './mount-script.js';
import { endAbandonedProcesses, endRecordedProcesses } from './process-record.js';
import { runSandbox } from './sandbox.js';

/** Sandboxes on this machine: bubblewrap over overlayfs, with the host's /usr as their image. */
export async function openDriver(options: DriverOptions): Promise<Driver> {
  if (process.platform !== 'linux') {
    throw new WarmboxError('SANDBOX_UNAVAILABLE', 'The local driver needs Linux. Use the docker driver here.');
  }
  const dataDir = resolve(options.dataDir);
  const host = describeHost();
  const folders = foldersIn(dataDir, host);
  const currentBase = baseProvider(host, dataDir);
  const limits = openLimits(host, dataDir);
  const launchers = launcherSupply(host, limits.createCgroup);
  const running = new Map<string, RunningSandbox>();
  const queues = new Map<string, Promise<unknown>>();

  /** One change to a sandbox at a time, each with the sandbox stopped: its layers must never be mounted twice. */
  function whileStopped<T>(id: string, change: () => Promise<T>): Promise<T> {
    const result = (queues.get(id) ?? Promise.resolve())
      .then(() => running.get(id)?.stop())
      .then(change)
      .catch((error) => Promise.reject(toWarmboxError(error)));
    const queue: Promise<unknown> = result.catch(() => {}).then(() => queues.get(id) === queue && queues.delete(id));
    queues.set(id, queue);
    return result;
  }

  async function start(spec: SandboxSpec): Promise<RunningSandbox> {
    const snapshot = spec.snapshot === undefined ? undefined : folders.snapshot(spec.snapshot);
    if (snapshot && !existsSync(snapshot)) throw gone(`snapshot ${spec.snapshot}`);
    const existed = folders.exists(spec.id);
    if (!existed && !spec.create) throw gone(`sandbox ${spec.id}`);
    // First, so that a new one sets itself up during the rest.
    launchers.fill();
    const base = await currentBase();
    const wrap = wrapScript(host, base, limits.processLimits(spec));
    const launcher = launchers.take(wrap);
    try {
      if (existed) await folders.release(spec.id);
      else folders.create(spec.id);
      const confinement = limits.confine(spec, launcher.cgroup);
      const plan = { base, folder: folders.sandbox(spec.id), snapshot, confinement };
      const sandbox = await runSandbox(launcher, plan, () => running.delete(spec.id));
      running.set(spec.id, sandbox);
      // Now, while this process has nothing to do but wait for the guest.
      launchers.refill(wrap);
      return sandbox;
    } catch (error) {
      await discardLauncher(launcher);
      throw error;
    }
  }

  return {
    name: 'local',
    can: { snapshot: true, outliveOwner: false, keepSoftware: true, limitProcesses: true },
    unsupported: ({ image }) =>
      image ? [`The local driver uses the host's programs, not the image ${image}. Use the docker driver for it.`] : [],
    expectStart: launchers.fill,
    start: (spec) => whileStopped(spec.id, () => start(spec)),
    remove: (id) =>
      whileStopped(id, async () => {
        await endRecordedProcesses(folders.sandbox(id));
        await folders.discard(folders.sandbox(id));
      }),
    snapshot: (id, name) =>
      whileStopped(id, async () => {
        if (!folders.exists(id)) throw gone(`sandbox ${id}`);
        if (restsOnSnapshot(folders.sandbox(id))) {
          throw new WarmboxError('INVALID_INPUT', `Sandbox ${id} was made from a snapshot. Snapshot a clean one.`);
        }
        await folders.release(id);
        await folders.publish(id, name);
      }),
    removeSnapshot: async (name) => folders.discard(folders.snapshot(name)),
    list: async () => folders.list(),
    async sweep() {
      endAbandonedProcesses();
      await limits.sweep();
      await folders.emptyTrash();
      await (await import('./base/cache.js')).pruneCache(host.cacheDir);
    },
    async close() {
      await Promise.all(queues.values());
      await Promise.all([launchers.close(), ...[...running.values()].map((sandbox) => sandbox.stop())]);
    },
  };
}

export async function diagnose(options: DoctorOptions): Promise<Finding[]> {
  return (await import('./diagnose.js')).diagnose(options, openDriver);
}

function gone(thing: string): WarmboxError {
  return new WarmboxError('NOT_FOUND', `The files of ${thing} are gone.`);
}
