// npm run bench -- [--write] [scenario…]. With --write, the figures and the chart in docs/ are replaced.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus, release, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.js';
import type { Row } from './measure.js';
import { cellsOf, HEADINGS, isMet, markdownTable } from './table.js';

const scenarios = {
  turns: 'Turns and commands',
  'new-chats': 'New chats',
  scale: 'Many chats',
  bytes: 'Files, output and packages',
  growth: 'Limits and growth',
  http: 'Over HTTP',
  interfaces: 'Through each interface',
  console: 'The console',
  docker: 'Docker',
  kubernetes: 'Kubernetes',
  soak: 'Soak',
};
// These take long, and run only when named.
const onRequest = ['soak'];

/** Each in a process of its own: a large heap left by one would slow the next one's spawns, and flatter its ratios. */
async function runScenario(name: string): Promise<Row[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'warmbox-bench-'));
  const rows: Row[] = [];
  const child = fork(fileURLToPath(new URL('scenario.js', import.meta.url)), [name], {
    // A top-level bash whose stdin is a socket, as Node's pipes are, reads ~/.bashrc, which would slow the baselines.
    env: { ...process.env, BENCH_SCRATCH: scratch, SHLVL: '2' },
  });
  child.on('message', (row: Row) => {
    rows.push(row);
    const [what, median, p95, baseline, ratio, target] = cellsOf(row);
    const verdict = target && `${isMet(row) ? 'met' : 'MISSED'}: ${target.replace(/ \(missed\)/, '')}`;
    console.log(
      `  ${what}\n      ${[`${median} (p95 ${p95})`, baseline, ratio, verdict].filter(Boolean).join('  |  ')}`,
    );
  });
  const [code] = await once(child, 'close');
  execFileSync('sh', ['-c', 'rm -rf "$1" 2>/dev/null || { chmod -R u+rwX "$1"; rm -rf "$1"; }', '-', scratch]);
  if (code !== 0) process.exitCode = 1;
  return rows;
}

function writeSection(name: string, text: string): void {
  const page = readFileSync('docs/performance.md', 'utf8');
  const section = new RegExp(`(<!-- ${name} -->\n)[^]*?(<!-- end -->)`);
  writeFileSync(
    'docs/performance.md',
    page.replace(section, (_, open, close) => `${open}${text}\n${close}`),
  );
}

const { values, positionals } = parseArgs({ options: { write: { type: 'boolean' } }, allowPositionals: true });
const unknown = positionals.find((name) => !(name in scenarios));
if (unknown) throw new Error(`There is no scenario ${unknown}. Choose from: ${Object.keys(scenarios).join(', ')}.`);

const machine = `${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Linux ${release().split('-')[0]}, Node ${process.versions.node}`;
console.log(machine);
const all: Row[] = [];
for (const [name, title] of Object.entries(scenarios)) {
  if (positionals.length > 0 ? !positionals.includes(name) : onRequest.includes(name)) continue;
  console.log(`\n${title}`);
  const rows = await runScenario(name);
  all.push(...rows);
  if (!values.write || rows.length === 0) continue;
  writeSection('machine', `Measured on ${machine}.`);
  writeSection(name, markdownTable([HEADINGS, ...rows.map(cellsOf)]));
  if (name === 'new-chats')
    writeFileSync('docs/performance.svg', drawChart(rows.filter((row) => row.name.startsWith('pandas'))));
}
const targets = all.filter(({ target }) => target);
console.log(`\n${targets.filter(isMet).length} of ${targets.length} targets met.`);
