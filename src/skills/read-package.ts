import { toWarmboxError } from '../api/errors.js';
import { plainText, skillNameSchema } from '../api/inputs.js';
import type { PackageLimits } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';
import type { ReadOptions } from '../api/warmbox.js';
import { describePackage, type Package } from './describe-package.js';
import type { Source } from './items.js';
import { createPace } from './pace.js';
import { packVersion } from './pack-version.js';
import type { ReadContext } from './sources/open-source.js';

export type OpenSource = (context: ReadContext) => Source | Promise<Source>;
export type ReadPackage = Package & ReturnType<typeof packVersion> & { close(): void };

/** Opens and checks a source. The caller reads `chunks`, and then closes it. */
export async function readPackage(open: OpenSource, limits: PackageLimits, options: ReadOptions): Promise<ReadPackage> {
  const name = parseInput(skillNameSchema.optional(), options.name, 'skill name');
  const zipEncoding = parseInput(plainText.optional(), options.zipEncoding, 'zip encoding');
  const context = { limits, zipEncoding, signal: options.signal, pace: createPace(options.signal) };
  const source = await open(context);
  try {
    const described = await describePackage(source, context, name);
    return { ...described, ...packVersion(described.name, described.entries, context.pace), close: source.close };
  } catch (error) {
    source.close();
    throw toWarmboxError(error);
  }
}
