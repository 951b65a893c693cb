import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { WarmboxError } from '../../../api/errors.js';
import { guestCommand, RUNTIME_FOLDER } from '../container/runtime.js';
import { unless } from './engine.js';

const HOLDER_LABEL = 'warmbox.holder';
const UNUSED_AFTER_SECONDS = 86_400;

function holderName(imageId: string): string {
  return `warmbox-runtime-${imageId.replace('sha256:', '').slice(0, 16)}`;
}

/**
 * The name of a container that never runs and holds the runtime image's folder as a volume. Docker fills the volume
 * before the container can be inspected, so nobody mounts half of it.
 */
export async function runtimeHolder(docker: Docker, imageId: string): Promise<string> {
  const name = holderName(imageId);
  const holder = { name, Image: imageId, Cmd: guestCommand('attach'), Volumes: { [RUNTIME_FOLDER]: {} } };
  for (let tries = 0; tries < 1200; tries++) {
    if (await unless([404], docker.getContainer(name).inspect())) return name;
    const options = { ...holder, Labels: { [HOLDER_LABEL]: '' }, HostConfig: { NetworkMode: 'none' } };
    if (await unless([409], docker.createContainer(options))) return name;
    await sleep(100);
  }
  throw new WarmboxError('SANDBOX_UNAVAILABLE', `Docker does not finish making the container ${name}. Restart Docker.`);
}

/** Removes other releases' runtimes that no sandbox mounts. Installations share them, so a young one is left alone. */
export async function sweepRuntimes(docker: Docker, currentImageId: string | undefined): Promise<void> {
  for (const holder of await docker.listContainers({ all: true, filters: { label: [HOLDER_LABEL] } })) {
    if (holder.ImageID === currentImageId || holder.Created > Date.now() / 1000 - UNUSED_AFTER_SECONDS) continue;
    const volume = holder.Mounts.flatMap(({ Name }) => Name ?? []);
    if ((await docker.listContainers({ all: true, filters: { volume } })).length > 1) continue;
    await unless([404, 409], docker.getContainer(holder.Id).remove({ v: true }));
    const image = docker.getImage(holder.ImageID);
    const tags = (await unless([404], image.inspect()))?.RepoTags ?? [];
    if (tags.every((tag) => tag.startsWith('warmbox-runtime:'))) await unless([404, 409], image.remove());
  }
}
