import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { WarmboxError } from '../../../api/errors.js';
import { RUNTIME_FOLDER } from '../container/runtime.js';
import { type ContainerSettings, SETTINGS_LABEL } from './container-settings.js';
import { statusOf, unless } from './engine.js';

function successorOf(name: string): string {
  return `${name}-next`;
}

async function removeContainer(docker: Docker, name: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await unless([404], docker.getContainer(name).remove({ force: true, v: true })));
    } catch (error) {
      // Another caller is removing it.
      if (statusOf(error) !== 409 || tries === 300) throw error;
      await sleep(100);
    }
  }
}

/** Also removes the image's volumes that a remade container took over, which Docker counts as somebody else's. */
export async function removeSandbox(docker: Docker, name: string): Promise<void> {
  for (const each of [successorOf(name), name]) {
    const found = await unless([404], docker.getContainer(each).inspect());
    if (!found) continue;
    await removeContainer(docker, each);
    for (const { Source } of found.HostConfig.Mounts ?? []) await unless([404, 409], docker.getVolume(Source).remove());
  }
}

export async function killContainer(container: Docker.Container): Promise<void> {
  await unless([404, 409], container.kill());
  await unless([404], container.wait());
}

/** The volumes that the container's image declares, whose files no commit holds. */
export function imageVolumes({ Mounts }: Docker.ContainerInspectInfo): string[] {
  return Mounts.map(({ Destination }) => Destination).filter((path) => path !== RUNTIME_FOLDER);
}

/** A new container around the old one's files. At each moment one of the two names holds them all. */
async function remake(
  docker: Docker,
  name: string,
  old: Docker.ContainerInspectInfo,
  settings: ContainerSettings,
): Promise<void> {
  await removeContainer(docker, successorOf(name));
  const { Id: Image } = await docker.getContainer(name).commit();
  const Mounts = old.Mounts.filter(({ Destination }) => Destination !== RUNTIME_FOLDER).map(
    ({ Name = '', Destination }): Docker.MountSettings => ({ Type: 'volume', Source: Name, Target: Destination }),
  );
  const HostConfig = { ...settings.HostConfig, Mounts };
  const successor = await docker.createContainer({ ...settings, HostConfig, Image, name: successorOf(name) });
  await docker.getContainer(name).remove({ force: true });
  await successor.rename({ name });
}

/** A sandbox's container, stopped and with these settings, whatever its last owner and release left. */
export async function reopenContainer(
  docker: Docker,
  name: string,
  settings: ContainerSettings,
): Promise<Docker.Container> {
  const container = docker.getContainer(name);
  let found = await unless([404], container.inspect());
  if (!found) {
    await unless([404], docker.getContainer(successorOf(name)).rename({ name }));
    found = await unless([404], container.inspect());
  }
  if (!found)
    throw new WarmboxError('NOT_FOUND', `The container ${name} has been removed from Docker, with its files.`);
  if (found.State.Running) await killContainer(container);
  const { CpuShares } = settings.HostConfig ?? {};
  if (found.Config.Labels[SETTINGS_LABEL] !== settings.Labels[SETTINGS_LABEL])
    await remake(docker, name, found, settings);
  else if (found.HostConfig.CpuShares !== CpuShares) await container.update({ CpuShares });
  return container;
}
