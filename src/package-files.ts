import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** Set by the command line's build, which knows where it lies and has no time to load Node's resolver of exports. */
declare const MANIFEST: string | undefined;
const manifest = require.resolve(typeof MANIFEST === 'string' ? MANIFEST : 'warmbox/package.json');

/** A file that ships with warmbox, found alike from the source, the build and an installed copy. */
export function packageFile(...path: string[]): string {
  return join(dirname(manifest), ...path);
}

export function packageVersion(): string {
  return require(manifest).version;
}
