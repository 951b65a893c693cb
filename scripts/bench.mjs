// Bundles bench/ and runs it against the built package. Arguments go to bench/main.ts.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { build } = await import('esbuild');
await build({
  entryPoints: readdirSync('bench')
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `bench/${name}`),
  outdir: '.bench',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
process.exitCode =
  spawnSync(process.execPath, ['.bench/main.js', ...process.argv.slice(2)], { stdio: 'inherit' }).status ?? 1;
