import { existsSync, realpathSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { codeOf, WarmboxError } from '../../../../api/errors.js';
import { packageFile } from '../../../../package-files.js';
import type { Host } from '../host.js';

/** Raise it with any change to what is built, so that caches are rebuilt. */
const FORMAT = 4;

/** A change to any of these makes a new base. */
const HOST_STATE = [
  '/var/lib/dpkg/status',
  '/etc/ld.so.cache',
  '/etc/apt/sources.list',
  '/etc/apt/sources.list.d',
  '/etc/ssl/certs/ca-certificates.crt',
  '/usr/local/bin',
];
const TRUST_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'];

export const START_TOOLS = ['/bin/bash', '/usr/bin/setsid'];

export const NODE_PREFIX = dirname(dirname(process.execPath));
/** Where a sandbox finds a Node that the host keeps outside /usr, as nvm does. */
export const COPIED_NODE = '/opt/node';

export type Base = {
  /** Holds the lower layers: `root`, and `usr` and `mask` to lie above the host's /usr. */
  folder: string;
  /** Becomes `/.warmbox`. */
  runtime: string;
  /** The host's file that the guest runs on. */
  node: string;
  /** The host's folder with that file's own libraries, if it is a copy. */
  libraries: string | undefined;
  /** The folder, as a sandbox sees it, that holds `bin/node`. */
  nodePrefix: string;
  /** Whether layers lie inside the host's /usr, which is a layer too. */
  insideUsr: boolean;
};

export type BasePlan = { host: Host; hidden: string[]; copyNode: boolean };

/** Returns a function that gives the base for the host as it is now, from the cache or newly built. */
export function baseProvider(host: Host, dataDir: string): () => Promise<Base> {
  const inUsr = (paths: string[]) => paths.map(resolveLinks).filter((path) => path.startsWith('/usr/'));
  const insideUsr = inUsr([dataDir, host.cacheDir]).length > 0;
  const hidden = inUsr([dataDir, host.cacheDir, homedir()]);
  // The overlay on /usr does not show what is mounted below it.
  const isMountedApart = statSync(dirname(process.execPath)).dev !== statSync('/usr').dev;
  const copyNode = isMountedApart || !/^\/usr(\/local)?\/bin\/node(js)?$/.test(process.execPath);
  const plan = { host, hidden, copyNode };
  const guest = packageFile('dist/guest.cjs');
  const watched = [...HOST_STATE, process.execPath, ...TRUST_VARIABLES.flatMap((name) => process.env[name] || [])];
  const building = new Map<string, Promise<void>>();

  async function ensure(kind: 'base' | 'runtime', state: unknown[]): Promise<string> {
    const folder = join(host.cacheDir, `${kind}-${fingerprint(JSON.stringify([FORMAT, host.sandboxId, ...state]))}`);
    if (markUsed(folder)) return folder;
    const build =
      building.get(folder) ??
      import('./build.js').then(({ build }) => build(kind, folder, plan)).finally(() => building.delete(folder));
    building.set(folder, build);
    await build;
    return folder;
  }

  return async () => {
    const guestVersion = versionOf(guest);
    if (!guestVersion) throw new WarmboxError('SANDBOX_UNAVAILABLE', `${guest} is missing. Run "npm run build".`);
    const runtime = await ensure('runtime', [guestVersion, ...[process.execPath, ...START_TOOLS].map(versionOf)]);
    const folder = await ensure('base', [hidden, watched.map(versionOf)]);
    return {
      folder,
      runtime,
      node: copyNode ? join(folder, 'root', COPIED_NODE, 'bin/node') : process.execPath,
      libraries: copyNode ? join(folder, 'root', COPIED_NODE, 'lib') : undefined,
      nodePrefix: copyNode ? COPIED_NODE : NODE_PREFIX,
      insideUsr,
    };
  };
}

/** False if it is not there, or a cleaner has begun on it. */
function markUsed(folder: string): boolean {
  try {
    const now = new Date();
    utimesSync(join(folder, 'used'), now, now);
    return true;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' || codeOf(error) === 'EACCES') return false;
    throw error;
  }
}

function versionOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '';
  } catch {
    return '';
  }
}

function resolveLinks(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(resolveLinks(dirname(path)), basename(path));
}

/** Two rounds of FNV-1a. Loading `node:crypto` would cost a short command more than all the rest of this file. */
function fingerprint(text: string): string {
  const round = (seed: number, prime: number) => {
    let hash = seed;
    for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), prime);
    return (hash >>> 0).toString(16).padStart(8, '0');
  };
  return round(0x811c9dc5, 0x01000193) + round(0x9e3779b9, 0x5bd1e995);
}
