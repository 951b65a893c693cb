#!/usr/bin/env node
// Compiling the program takes about as long as waking a sandbox, so its compiled code is kept beside it, as Python does.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** The bundle of `main.ts`, named by the build after its contents. It is ASCII, which needs no decoding. */
declare const PROGRAM_FILE: string;

const filename = `${__dirname}/${PROGRAM_FILE}`;
const cacheFile = `${filename}.${process.version}-${process.arch}.cache`;

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(): void {
  const partial = `${cacheFile}.${process.pid}`;
  try {
    writeFileSync(partial, script.createCachedData(), { mode: 0o644, flush: true });
    renameSync(partial, cacheFile);
  } catch {
    // A read-only installation works without a cache.
  }
}

const cachedData = readCache();
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
// Only functions that have run are cached, so wait for a call that runs a command in a sandbox.
const isWorthCaching = process.argv.includes('run') && process.argv.includes('--');
if (!cachedData && isWorthCaching) process.on('exit', (code) => code === 0 && writeCache());
script.runInThisContext()(require, filename);
