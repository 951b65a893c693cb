import type Docker from 'dockerode';
import { WarmboxError } from '../../../api/errors.js';
import { STAMP_FOLDER } from '../../../guest/listen-greeting.js';
import type { Driver, DriverOptions, RunningSandbox, SandboxSpec } from '../../driver.js';
import { explainer } from '../container/explainer.js';
import { containerSettings, INSTALLATION_LABEL, SANDBOX_LABEL } from './container-settings.js';
import { imageVolumes, removeSandbox, reopenContainer } from './containers.js';
import { connectEngine, engineError, unless } from './engine.js';
import { findImage, imageProvider, imageSources } from './images.js';
import { watchMemory } from './limit-watch.js';
import { machineAddresses } from './machine-addresses.js';
import { runContainer } from './run.js';
import { runtimeHolder, sweepRuntimes } from './runtime-volume.js';

const explained = explainer(engineError);

/** A sandbox is a container with no network, stopped while it sleeps. A snapshot is an image. */
export function createDriver(
  { docker: options = {}, installation }: DriverOptions,
  say: (line: string) => void,
): Driver {
  const docker = connectEngine(options.host);
  const sources = imageSources(options);
  const provide = imageProvider(docker, say);
  const memory = watchMemory(docker, installation);
  const label = [`${INSTALLATION_LABEL}=${installation}`];
  const snapshots = `warmbox-snapshot-${installation}`;
  const nameOf = (id: string): string => `warmbox-${installation}-${id}`;
  const { runtime } = options;
  const isRunc = runtime === undefined || runtime === 'runc';
  let keepsFiles = false;

  async function imageFor({ snapshot, image }: SandboxSpec): Promise<string> {
    if (snapshot === undefined) return provide(image ? { name: image } : sources.sandbox);
    const id = await findImage(docker, `${snapshots}:${snapshot}`);
    if (!id) throw new WarmboxError('NOT_FOUND', `The snapshot ${snapshot} has been removed from Docker.`);
    return id;
  }

  async function containerFor(spec: SandboxSpec): Promise<Docker.Container> {
    const holder = await runtimeHolder(docker, await provide(sources.runtime));
    const settings = containerSettings(spec, { installation, holder, runtime });
    const name = nameOf(spec.id);
    const made =
      spec.create && (await unless([409], docker.createContainer({ ...settings, name, Image: await imageFor(spec) })));
    return made || reopenContainer(docker, name, settings);
  }

  /** By default gVisor keeps a container's writes to itself and drops them at its end, so sleep would lose them. */
  async function requireKeptFiles(container: Docker.Container): Promise<void> {
    const response = await unless([404], container.infoArchive({ path: STAMP_FOLDER }));
    // Unread, it would hold its connection, and with it the process.
    response?.resume();
    keepsFiles = response !== undefined;
    if (keepsFiles) return;
    const cure = `For gVisor, add "--overlay2=none" to its runtimeArgs in Docker's daemon.json, and reload Docker.`;
    throw new WarmboxError(
      'SANDBOX_UNAVAILABLE',
      `The runtime ${runtime ?? 'in use'} does not keep a container's files. ${cure}`,
    );
  }

  async function start(asked: SandboxSpec): Promise<RunningSandbox> {
    // Other runtimes cannot change a running container's share of the CPU.
    const spec = { ...asked, background: asked.background && isRunc };
    const container = await containerFor(spec);
    const running = await runContainer(container, spec, memory);
    try {
      if (spec.create && !spec.snapshot && !keepsFiles) await requireKeptFiles(container);
    } catch (error) {
      await running.stop();
      throw error;
    }
    return running;
  }

  async function snapshot(id: string, tag: string): Promise<void> {
    const container = docker.getContainer(nameOf(id));
    const [volume] = imageVolumes(await container.inspect());
    if (volume) {
      const cure = 'Use an image with no VOLUME, or turn snapshots off.';
      throw new WarmboxError('INVALID_INPUT', `A snapshot cannot hold the image's volume ${volume}. ${cure}`);
    }
    await container.commit({ repo: snapshots, tag });
    await removeSandbox(docker, nameOf(id));
  }

  async function list(): ReturnType<Driver['list']> {
    const containers = await docker.listContainers({ all: true, filters: { label } });
    const tags = (await docker.listImages({ filters: { label } })).flatMap(({ RepoTags }) => RepoTags ?? []);
    return {
      sandboxes: [...new Set(containers.flatMap(({ Labels }) => Labels[SANDBOX_LABEL] ?? []))],
      snapshots: tags.filter((tag) => tag.startsWith(`${snapshots}:`)).map((tag) => tag.slice(snapshots.length + 1)),
    };
  }

  async function sweep(): Promise<void> {
    // Untagged images that no container uses. A young one may be about to get its container.
    await unless([409], docker.pruneImages({ filters: { label, dangling: ['true'], until: ['10m'] } }));
    await sweepRuntimes(docker, await findImage(docker, sources.runtime.name));
  }

  return {
    name: 'docker',
    can: { snapshot: true, outliveOwner: false, keepSoftware: true, limitProcesses: true },
    unsupported: () => [],
    machineAddresses: machineAddresses(docker, () => provide(sources.runtime), say),
    start: explained(start),
    remove: explained((id) => removeSandbox(docker, nameOf(id))),
    snapshot: explained(snapshot),
    // Forced, it only loses its tag while containers use it.
    removeSnapshot: explained(async (tag) => {
      await unless([404], docker.getImage(`${snapshots}:${tag}`).remove({ force: true }));
    }),
    list: explained(list),
    sweep: explained(sweep),
    close: async () => memory.close(),
  };
}
