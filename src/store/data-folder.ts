import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, WarmboxError } from '../api/errors.js';
import { newId } from './ids.js';

const FORMAT = 1;

/** Reads a private file, making it first if it is missing. Processes that race all get the same text. */
export function readOrCreate(file: string, make: () => string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const draft = `${file}.${newId()}`;
  try {
    writeFileSync(draft, make(), { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return readFileSync(file, 'utf8');
}

/** Makes the data folder if it is missing, and refuses, untouched, one that a newer release has written. */
export function openDataFolder(dataDir: string): void {
  let format: number;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    format = Number(readOrCreate(join(dataDir, 'format'), () => `${FORMAT}\n`));
  } catch (error) {
    const cure = 'Choose another with --data-dir or WARMBOX_DATA_DIR.';
    throw new WarmboxError(
      'STORE_UNAVAILABLE',
      `Cannot use ${dataDir} as the data folder: ${messageOf(error)}. ${cure}`,
    );
  }
  if (format !== FORMAT) {
    throw new WarmboxError(
      'STORE_UNAVAILABLE',
      `${dataDir} is from a newer release of warmbox (format ${format}; this one knows ${FORMAT}). Upgrade warmbox.`,
    );
  }
}
