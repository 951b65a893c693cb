import { existsSync } from 'node:fs';
import type { Variables } from '../../api/chat.js';
import { HOME } from '../../wire/protocol.js';

const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

function readImageEnv(): Variables {
  const env: Variables = { PATH: DEFAULT_PATH };
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && name !== 'PWD') env[name] = value;
  }
  return { ...env, HOME };
}

let image: Variables | undefined;

/** The image's environment for workloads. */
export function imageEnv(): Variables {
  image ??= readImageEnv();
  return image;
}

let configured: Variables | undefined;

export function setEnv(env: Variables): void {
  configured = env;
}

export function envWith(overrides?: Variables): Variables {
  configured ??= imageEnv();
  return overrides && Object.keys(overrides).length > 0 ? { ...configured, ...overrides } : configured;
}

/** Where the image has a program, whatever an app has made of `PATH`. */
export function findTool(name: string): string | undefined {
  const folders = `/usr/bin:/bin:${process.env.PATH ?? DEFAULT_PATH}`.split(':');
  return folders.map((folder) => `${folder}/${name}`).find((path) => existsSync(path));
}
