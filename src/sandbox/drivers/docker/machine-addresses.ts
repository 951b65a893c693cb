import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import type Docker from 'dockerode';
import * as z from 'zod';
import { NODE_COMMAND } from '../container/runtime.js';
import { attach } from './attach.js';
import { reasonOf } from './engine.js';

const FRESH_MS = 10 * 60_000;
const PATIENCE_MS = 10_000;
const PRINT = 'JSON.stringify(Object.values(os.networkInterfaces()).flat().map((each) => each.address))';

async function ask(docker: Docker, Image: string): Promise<string[]> {
  const container = await docker.createContainer({
    Image,
    Entrypoint: [...NODE_COMMAND, '--print', PRINT],
    HostConfig: { NetworkMode: 'host', UsernsMode: 'host', CapDrop: ['ALL'], ReadonlyRootfs: true, AutoRemove: true },
    User: '65534:65534',
  });
  try {
    const { stream, closed } = await attach(container);
    void closed.then(() => stream.push(null));
    await container.start();
    return z.array(z.string()).parse(JSON.parse(await text(stream)));
  } finally {
    // Docker removes it by itself only if it has started.
    container.remove({ force: true }).catch(() => {});
  }
}

/** From a container, this process cannot see the addresses of its machine. A container on the machine's network can. */
export function machineAddresses(
  docker: Docker,
  runtimeImage: () => Promise<string>,
  say: (line: string) => void,
): () => Promise<string[]> {
  let known: string[] | undefined;
  let asking: Promise<void> | undefined;
  let askAt = existsSync('/.dockerenv') || existsSync('/run/.containerenv') ? 0 : Number.POSITIVE_INFINITY;

  async function refresh(): Promise<void> {
    askAt = Date.now() + FRESH_MS;
    try {
      const late = delay(PATIENCE_MS, undefined, { ref: false }).then(() => Promise.reject(new Error('it timed out')));
      known = await Promise.race([runtimeImage().then((image) => ask(docker, image)), late]);
    } catch (error) {
      askAt = Date.now() + PATIENCE_MS;
      if (!known)
        say(`Docker did not tell this machine's addresses (${reasonOf(error)}), so sandboxes may reach a public one.`);
    }
  }

  return async () => {
    if (Date.now() >= askAt) asking = refresh();
    if (!known) await asking;
    return known ?? [];
  };
}
