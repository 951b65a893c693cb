// Builds dist/. Name targets to build only those: guest, node, types, web.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Every command loads these, and one tree-shaken file loads far faster than their hundreds of modules.
const inlined = ['commander', 'ipaddr.js', 'kysely', 'zod'];

// esbuild escapes strings, but not regular expressions.
const toAscii = (code) => code.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function bundle({ finish = (code) => code, ...options }) {
  const { outputFiles } = await build({ bundle: true, platform: 'node', target: 'node20', write: false, ...options });
  // By rename, so that a warmbox that is running never reads half a file.
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, finish(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    renameSync(`${path}.${process.pid}`, path);
  }
  return outputFiles;
}

// One function in one file, so that src/cli/launch.ts can cache its compiled code. Each import() stays lazy.
async function bundleCli(external) {
  const [program] = await bundle({
    entryPoints: ['src/cli/main.ts'],
    outdir: 'dist/chunks',
    entryNames: 'cli-[hash]',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    banner: { js: '(function (require, __filename) {"use strict";' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__filename', MANIFEST: '"../../package.json"' },
    minify: true,
    lineLimit: 200,
    finish: toAscii,
    // require() of a package that is ESM alone would put its default export one level too deep.
    external: external.filter((name) => !['cli-truncate', 'string-width'].includes(name)),
  });
  await bundle({
    entryPoints: ['src/cli/launch.ts'],
    // Node starts CommonJS sooner than a module.
    outfile: 'dist/cli.cjs',
    format: 'cjs',
    define: { PROGRAM_FILE: JSON.stringify(`chunks/${basename(program.path)}`) },
  });
}

const run = (tool, ...args) => execFileSync(`node_modules/.bin/${tool}`, args, { stdio: ['ignore', 2, 2] });

const targets = {
  guest: () =>
    bundle({
      entryPoints: ['src/guest/main.ts'],
      outfile: 'dist/guest.cjs',
      format: 'cjs',
      supported: { 'dynamic-import': false },
    }),
  async node() {
    const external = Object.keys(dependencies).filter((name) => !inlined.includes(name));
    await bundle({
      entryPoints: { index: 'src/index.ts', ai: 'src/agent/index.ts', client: 'src/client/index.ts' },
      outdir: 'dist',
      chunkNames: 'chunks/[name]-[hash]',
      format: 'esm',
      splitting: true,
      external,
    });
    await bundleCli(external);
  },
  types: () => run('tsc', '-p', 'tsconfig.types.json'),
  web: () => run('vite', 'build', 'src/web', '--logLevel', 'warn'),
};

const named = process.argv.slice(2);
if (named.length === 0) rmSync('dist', { recursive: true, force: true });
for (const name of named.length > 0 ? named : Object.keys(targets)) await targets[name]();
