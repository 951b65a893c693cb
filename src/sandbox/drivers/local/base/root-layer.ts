import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { CA_BUNDLE_PATH, hostCaBundle } from '../../../../network/host-trust.js';
import { HOME } from '../../../../wire/protocol.js';
import { readIfThere } from '../host.js';
import { namesIn } from '../processes.js';
import { librariesOf, runProgram } from '../run-program.js';
import { aptSources } from './apt-sources.js';
import { type BasePlan, COPIED_NODE, NODE_PREFIX } from './index.js';
import { FOLDERS, SETTINGS } from './own-files.js';

/** What programs in /usr need of the host's /etc and /var. None of it is a place for a secret. */
const ALLOWED: Record<string, RegExp> = {
  '/etc':
    /^(alternatives|ca-certificates\.conf|debian_version|fonts|ld\.so\.(cache|conf|conf\.d)|locale\.(alias|gen)|localtime|mime\.types|os-release|pam\.d|papersize|protocols|python3[.\d]*|services|shells|terminfo|texmf|timezone|ImageMagick-\d|libreoffice|sgml|xml|crypto-policies)$/,
  '/etc/apt': /^(keyrings|trusted\.gpg|trusted\.gpg\.d)$/,
  '/etc/ssl': /^certs$/,
  '/var/lib': /^(dpkg|pam|texmf|tex-common|sgml-base|xml-core|ghostscript|libreoffice|shells\.state)$/,
  '/var/lib/apt': /^extended_states$/,
  '/var/cache': /^fontconfig$/,
};

/** Fills the layer below a sandbox's `/`. */
export async function fillRoot(root: string, plan: BasePlan): Promise<void> {
  const write = (path: string, text: string | Buffer) => {
    mkdirSync(dirname(root + path), { recursive: true });
    // It may be a copied link, which would lead to the host's own file.
    rmSync(root + path, { force: true });
    writeFileSync(root + path, text);
  };

  for (const folder of [...FOLDERS, '/tmp', '/var/tmp']) mkdirSync(root + folder, { recursive: true });
  for (const folder of ['/tmp', '/var/tmp']) chmodSync(root + folder, 0o1777);
  for (const name of namesIn('/').filter((name) => /^(s?bin|lib(32|64|x32)?)$/.test(name))) {
    await copyPublic(`/${name}`, join(root, name));
  }

  for (const [path, content] of untouchedConffiles()) {
    write(path, content);
    chmodSync(root + path, lstatSync(path).mode & 0o755);
  }
  for (const [folder, allowed] of Object.entries(ALLOWED)) {
    for (const name of namesIn(folder).filter((name) => allowed.test(name))) {
      await copyPublic(join(folder, name), join(root, folder, name), true);
    }
  }

  const apt = aptSources();
  for (const path of apt.indexes) await copyPublic(path, root + path);
  const files = { ...SETTINGS, ...accounts(), ...apt.files, [CA_BUNDLE_PATH]: hostCaBundle() };
  for (const [path, text] of Object.entries(files)) write(path, text);
  // Numerical libraries count processors here. The rest of /sys describes the host.
  for (const name of ['online', 'possible', 'present']) {
    write(`/sys/devices/system/cpu/${name}`, readIfThere(`/sys/devices/system/cpu/${name}`));
  }
  const links = { '/var/run': '/run', '/var/lock': '/run/lock', '/etc/mtab': '/proc/self/mounts' };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, root + path);
  if (plan.copyNode) await copyNode(root + COPIED_NODE);
  if (existsSync(join(NODE_PREFIX, 'include/node'))) {
    // node-gyp finds this Node's headers in its cache, and so builds native modules with no download.
    const cache = `${HOME}/.cache/node-gyp/${process.versions.node}`;
    write(`${cache}/installVersion`, '999\n');
    symlinkSync(join(plan.copyNode ? COPIED_NODE : NODE_PREFIX, 'include'), `${root}${cache}/include`);
  }
}

/** Copies what any user of the host may read. Links stay links. */
async function copyPublic(from: string, to: string, top = false): Promise<void> {
  // An allowed folder that is itself a link is copied as a folder, so that no later write goes through it to the host.
  const isLinkedFolder = top && statSync(from, { throwIfNoEntry: false })?.isDirectory();
  const stats = (isLinkedFolder ? statSync : lstatSync)(from, { throwIfNoEntry: false });
  if (!stats || !(stats.mode & 0o004)) return;
  if (stats.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const [index, name] of namesIn(from).entries()) {
      await copyPublic(join(from, name), join(to, name));
      if (index % 100 === 99) await yieldToOthers();
    }
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  rmSync(to, { force: true, recursive: true });
  if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (stats.isFile()) copyFileSync(from, to);
}

/** Settings that are still exactly as their package shipped them, and so hold nothing of this host's. */
function* untouchedConffiles(): Generator<[string, Buffer]> {
  for (const [, path = '', md5] of readIfThere('/var/lib/dpkg/status').matchAll(/^ (\/etc\/\S+) ([0-9a-f]{32})$/gm)) {
    // Those of apt call services that a sandbox lacks.
    if (path.startsWith('/etc/apt/')) continue;
    try {
      const stats = lstatSync(path);
      if (!stats.isFile() || !(stats.mode & 0o004)) continue;
      const content = readFileSync(path);
      if (createHash('md5').update(content).digest('hex') === md5) yield [path, content];
    } catch {
      // Deleted, or in a folder that is closed to us.
    }
  }
}

/** The system's accounts, which packages refer to, and no person's. */
function accounts(): Record<string, string> {
  const system = (file: string) =>
    readIfThere(file)
      .split('\n')
      .map((line) => line.split(':'))
      .filter(([, , id]) => (Number(id) > 0 && Number(id) < 1000) || id === '65534');
  const users = [['root', 'x', '0', '0', 'root', HOME, '/bin/bash'], ...system('/etc/passwd')];
  const groups = [['root', 'x', '0'], ...system('/etc/group')];
  return {
    '/etc/passwd': users
      .map(([name, , uid, gid, , home, shell]) => `${name}:x:${uid}:${gid}::${home}:${shell}\n`)
      .join(''),
    '/etc/group': groups.map(([name, , gid]) => `${name}:x:${gid}:\n`).join(''),
  };
}

/** Node, npm and the headers for native modules, but nothing else that was installed beside them. */
async function copyNode(to: string): Promise<void> {
  for (const folder of ['bin', 'lib']) mkdirSync(join(to, folder), { recursive: true });
  // conda's and Homebrew's builds keep most of Node in libraries of their own.
  for (const [name, path] of await librariesOf(process.execPath)) {
    if (!/^\/(usr\/)?lib(64)?\//.test(path))
      await runProgram('cp', ['-L', '--reflink=auto', path, join(to, 'lib', name)]);
  }
  await runProgram('cp', ['--reflink=auto', process.execPath, join(to, 'bin/node')]);
  for (const part of ['include/node', 'lib/node_modules/npm']) {
    if (!existsSync(join(NODE_PREFIX, part))) continue;
    mkdirSync(dirname(join(to, part)), { recursive: true });
    await runProgram('cp', ['-RH', '--reflink=auto', join(NODE_PREFIX, part), join(to, part)]);
  }
  rmSync(join(to, 'lib/node_modules/npm/npmrc'), { force: true });
  for (const script of ['npm-cli.js', 'npx-cli.js']) {
    const target = `../lib/node_modules/npm/bin/${script}`;
    if (existsSync(join(to, 'bin', target))) symlinkSync(target, join(to, 'bin', basename(script, '-cli.js')));
  }
}
