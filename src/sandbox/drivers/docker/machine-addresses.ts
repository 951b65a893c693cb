import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import * as z from 'zod';
import { NODE_COMMAND } from '../container/runtime.js';
import { attach } from './attach.js';
import { reasonOf } from './engine.js';

const FRESH_MS = 10 * 60_000;
const PRINT = 'JSON.stringify(Object.values(os.networkInterfaces()).flat().map((each) => each.address))';

async function ask(docker: Docker, Image: string): Promise<string[]> {
  const container = await docker.createContainer({
    Image,
    Entrypoint: [...NODE_COMMAND, '--print', PRINT],
    HostConfig: { NetworkMode: 'host', UsernsMode: 'host', CapDrop: ['ALL'], ReadonlyRootfs: true, AutoRemove: true },
    User: '65534:65534',
  });
  const { stream, closed } = await attach(container);
  void closed.then(() => stream.push(null));
  await container.start();
  return z.array(z.string()).parse(JSON.parse(await text(stream)));
}

/** From a container, this process cannot see the addresses of its machine. A container on the machine's network can. */
export function machineAddresses(
  docker: Docker,
  runtimeImage: () => Promise<string>,
  say: (line: string) => void,
): () => Promise<string[]> {
  let known: Promise<string[]> = Promise.resolve([]);
  let askAt = existsSync('/.dockerenv') || existsSync('/run/.containerenv') ? 0 : Number.POSITIVE_INFINITY;
  return () => {
    if (Date.now() < askAt) return known;
    askAt = Date.now() + FRESH_MS;
    const before = known;
    known = runtimeImage()
      .then((image) => ask(docker, image))
      .catch((error: unknown) => {
        say(`Docker did not tell this machine's addresses (${reasonOf(error)}), so sandboxes may reach a public one.`);
        return before;
      });
    return known;
  };
}
