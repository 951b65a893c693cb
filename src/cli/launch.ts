#!/usr/bin/env node
// Compiling the program takes longer than waking a sandbox, so its compiled code is kept beside it, as Python does.
import { createRequire } from 'node:module';

/** The bundle of `main.ts`, named by the build after its contents. */
declare const PROGRAM_FILE: string;

// Importing node:fs would load its streams and promises too.
const require = createRequire(import.meta.url);
const fs: typeof import('node:fs') = require('node:fs');
const { fileURLToPath }: typeof import('node:url') = require('node:url');
const { Script }: typeof import('node:vm') = require('node:vm');

const filename = fileURLToPath(new URL(PROGRAM_FILE, import.meta.url));
const cacheFile = `${filename}.${process.version}-${process.arch}.cache`;

function readCache(): Buffer | undefined {
  try {
    return fs.readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(): void {
  const partial = `${cacheFile}.${process.pid}`;
  try {
    fs.writeFileSync(partial, script.createCachedData(), { mode: 0o644, flush: true });
    fs.renameSync(partial, cacheFile);
  } catch {
    // A read-only installation works without a cache.
  }
}

const cachedData = readCache();
// The bundle is ASCII, which needs no decoding.
const script = new Script(fs.readFileSync(filename, 'latin1'), { filename, cachedData });
// Only functions that have run are cached, so wait for a call that runs a command in a sandbox.
if (!cachedData && process.argv.includes('--')) process.on('exit', (code) => code === 0 && writeCache());
script.runInThisContext()(require, filename);
