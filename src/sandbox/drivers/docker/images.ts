import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type Docker from 'dockerode';
import { codeOf, WarmboxError } from '../../../api/errors.js';
import type { DockerOptions } from '../../../api/options.js';
import { packageFile } from '../../../package-files.js';
import { reasonOf, unless } from './engine.js';

/** An image to pull or, with `files` (its Dockerfile first), to build. */
export type ImageSource = { name: string; files?: string[] };

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'];
const KEPT_LINES = 8;

/** Tagged by content, so that a new release builds a new one. */
function ownImage(repository: string, files: string[]): ImageSource {
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(packageFile(file)));
  return { name: `${repository}:${hash.digest('hex').slice(0, 16)}`, files };
}

export function imageSources({ image, runtimeImage }: DockerOptions): { sandbox: ImageSource; runtime: ImageSource } {
  return {
    sandbox: image ? { name: image } : ownImage('warmbox-sandbox', ['images/sandbox/Dockerfile']),
    runtime: runtimeImage
      ? { name: runtimeImage }
      : ownImage('warmbox-runtime', ['images/runtime/Dockerfile', 'dist/guest.cjs']),
  };
}

/** A proxy on the host's loopback is out of a build's reach. */
function proxyArguments(): Record<string, string> {
  const set = PROXY_VARIABLES.map((name) => [name, process.env[name] ?? '']);
  return Object.fromEntries(set.filter(([, value]) => value && !/[/@](?:localhost|127\.|\[::1)/.test(value)));
}

async function request(docker: Docker, { name, files }: ImageSource): Promise<NodeJS.ReadableStream> {
  if (!files) return docker.pull(name);
  const options = { t: name, dockerfile: files[0], forcerm: true, buildargs: proxyArguments() };
  // Packed here, since dockerode would apply the package's .dockerignore, which is meant for other images.
  const { create } = await import('tar');
  return docker.buildImage(Readable.from(create({ cwd: packageFile(), portable: true }, files)), options);
}

async function fetchImage(docker: Docker, source: ImageSource): Promise<void> {
  const log: string[] = [];
  try {
    for await (const line of createInterface(await request(docker, source))) {
      const { error, stream = '' }: { error?: string; stream?: string } = JSON.parse(line || '{}');
      if (error) throw new Error(error);
      if (stream.trim()) log.push(stripVTControlCharacters(stream).trim());
    }
  } catch (error) {
    if (codeOf(error)) throw error;
    const [verb, cure] = source.files
      ? [
          'built',
          'It needs the internet once. Or build images/ elsewhere, and set WARMBOX_IMAGE and WARMBOX_RUNTIME_IMAGE.',
        ]
      : ['pulled', 'Check its name; if it is private, pull it with "docker pull" first.'];
    const message = `The image ${source.name} could not be ${verb}: ${reasonOf(error)}. ${cure}`;
    throw new WarmboxError('SANDBOX_UNAVAILABLE', [message, ...log.slice(-KEPT_LINES)].join('\n'), { cause: error });
  }
}

export async function findImage(docker: Docker, name: string): Promise<string | undefined> {
  // The name becomes part of a request's path.
  if (!/^[a-z0-9][\w.:/@-]*$/i.test(name) || name.includes('..')) {
    throw new WarmboxError('INVALID_INPUT', `"${name}" is not an image's name. Give one such as python:3.12-slim.`);
  }
  return (await unless([404], docker.getImage(name).inspect()))?.Id;
}

/** Gives an image's id, after building or pulling it if the engine lacks it. Callers at once share one fetch. */
export function imageProvider(docker: Docker, say: (line: string) => void): (source: ImageSource) => Promise<string> {
  const fetching = new Map<string, Promise<void>>();
  return async (source) => {
    const { name, files } = source;
    const id = await findImage(docker, name);
    if (id) return id;
    if (!fetching.has(name)) {
      say(`${files ? 'Building' : 'Pulling'} the image ${name}. This happens once, and can take a few minutes.`);
      fetching.set(
        name,
        fetchImage(docker, source).finally(() => fetching.delete(name)),
      );
    }
    await fetching.get(name);
    return (await docker.getImage(name).inspect()).Id;
  };
}
