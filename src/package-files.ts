import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const manifest = require.resolve('warmbox/package.json');

/** A file that ships with warmbox, found alike from the source, the build and an installed copy. */
export function packageFile(...path: string[]): string {
  return join(dirname(manifest), ...path);
}

export function packageVersion(): string {
  return require(manifest).version;
}
