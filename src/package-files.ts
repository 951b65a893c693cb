import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

function packageAbove(folder: string): string {
  return existsSync(join(folder, 'package.json')) || folder === dirname(folder)
    ? folder
    : packageAbove(dirname(folder));
}

const root = packageAbove(dirname(fileURLToPath(import.meta.url)));

/** A file that ships with warmbox, found alike from the source, the build and an installed copy. */
export function packageFile(...path: string[]): string {
  return join(root, ...path);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}
