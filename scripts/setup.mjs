// Gets a checkout ready to run: dependencies, the build, and the system packages that sandboxes need.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program in view, and ends this script if it fails. */
export function run(program, args, options = {}) {
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (status === 0) return;
  if (!signal && status !== 130) console.error(`\nFailed: ${[program, ...args].join(' ')}\n${error?.message ?? ''}`);
  process.exit(status ?? 130);
}

/** A folder that is gone when this script ends, and a warmbox that keeps its data there and not in the user's. */
export function scratchWarmbox() {
  const folder = mkdtempSync(join(tmpdir(), 'warmbox-'));
  // Ctrl-C reaches the running child too, and `run` then exits in good order.
  process.on('SIGINT', () => {});
  // overlayfs leaves folders that even their owner cannot enter.
  process.on('exit', () => spawnSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', folder]));
  const { WARMBOX_URL, WARMBOX_DATABASE_URL, ...inherited } = process.env;
  const env = { ...inherited, WARMBOX_DATA_DIR: join(folder, 'data') };
  const warmbox = (args, options) => run(process.execPath, [join(root, 'dist/cli.cjs'), ...args], { env, ...options });
  return { folder, warmbox };
}

function dependenciesAreInstalled() {
  const packagesIn = (lock) => JSON.parse(readFileSync(join(root, lock), 'utf8')).packages;
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) return false;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

export function setUp(warmbox) {
  if (!dependenciesAreInstalled()) {
    console.log('Installing npm packages…');
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  }
  console.log('Building…');
  run(process.execPath, ['scripts/build.mjs']);
  console.log('Checking this machine…');
  warmbox(['doctor', '--fix']);
}

if (realpathSync(process.argv[1] ?? '.') === fileURLToPath(import.meta.url)) setUp(scratchWarmbox().warmbox);
