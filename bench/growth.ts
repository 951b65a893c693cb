import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { skillFolder } from './fixtures.js';
import type { CaseName, Outcome } from './growth-cases.js';
import { type Figure, figureOf, type Report, runProgram } from './measure.js';

const ROUNDS = 3;
const program = fileURLToPath(new URL('growth-cases.js', import.meta.url));

async function measure(name: CaseName, input: string, expected?: string): Promise<{ ms: Figure; peak: Figure }> {
  const outcomes: Outcome[] = [];
  while (outcomes.length < ROUNDS) {
    const outcome: Outcome = JSON.parse((await promisify(execFile)(process.execPath, [program, name, input])).stdout);
    if (outcome.code !== expected) throw new Error(`${name} ${input} gave ${outcome.code}, not ${expected}.`);
    outcomes.push(outcome);
  }
  return { ms: figureOf(outcomes.map(({ ms }) => ms)), peak: figureOf(outcomes.map(({ peakMb }) => peakMb)) };
}

/** A skill filled by a line of bash, in each form that can be published. */
async function packagesOf(fill: string): Promise<Record<'folder' | 'zip' | 'tar.gz', string>> {
  const folder = skillFolder('filled', 'true');
  await runProgram('bash', ['-ec', `cd "$0"; ${fill}; zip -qr1 ../a.zip .; tar -c . | gzip -1 >../a.tar.gz`, folder]);
  return { folder, zip: `${folder}/../a.zip`, 'tar.gz': `${folder}/../a.tar.gz` };
}

const smallFiles = (count: number): string => `seq ${count} | split -l1 -a5`;

async function refusals(report: Report): Promise<void> {
  const inputs: [string, CaseName, string][] = [
    ['a startup script of 10 MB', 'startup', '10000000'],
    ['a command of 10 MB', 'command', '10000000'],
    ['a variable of 10 MB', 'variable', '10000000'],
    ['201 bindings', 'bindings', '201'],
    ['1,001 attachments', 'attachments', '1001'],
    ['reading a file of 501 MiB at once', 'read', '501M'],
    ['listing 200,001 files', 'list', '200001'],
  ];
  const fills = { '513 files of 1 MiB': 'seq 513 | xargs truncate -s 1M', '50,001 files': smallFiles(50_001) };
  for (const [what, fill] of Object.entries(fills)) {
    for (const [form, path] of Object.entries(await packagesOf(fill)))
      inputs.push([`a ${form} of ${what}`, 'publish', path]);
  }
  const peaks: number[] = [];
  for (const [what, name, input] of inputs) {
    const { ms, peak } = await measure(name, input, 'LIMIT_EXCEEDED');
    report({ name: `refusing ${what}`, note: `${Math.round(peak.median)} MB`, figure: ms, target: { atMost: 1000 } });
    peaks.push(peak.p95);
  }
  const figure = figureOf([Math.max(...peaks)]);
  report({ name: 'the highest peak of memory among those', figure, unit: 'MB', target: { atMost: 200 } });
}

async function tenfold(report: Report): Promise<void> {
  const pairs: [string, CaseName, string, string][] = [
    ['a startup script of 250 KB', 'startup', '25000', '250000'],
    ['setting up 200 skills', 'bindings', '20', '200'],
    ['1,000 attachments', 'attachments', '100', '1000'],
    ['1 GB of output', 'output', '100M', '1000M'],
    ['listing 100,000 files', 'list', '10000', '100000'],
    ['reclaiming and restoring 20,000 files', 'reclaim', '2000', '20000'],
  ];
  const fills = {
    '20,000 files': [smallFiles(2000), smallFiles(20_000)],
    '200 MB': ['head -c 20M /dev/urandom >data', 'head -c 200M /dev/urandom >data'],
  } as const;
  for (const [what, fill] of Object.entries(fills)) {
    const [small, large] = [await packagesOf(fill[0]), await packagesOf(fill[1])];
    for (const form of ['folder', 'zip', 'tar.gz'] as const) {
      pairs.push([`publishing and deploying a ${form} of ${what}`, 'publish', small[form], large[form]]);
    }
  }
  for (const [what, name, ...inputs] of pairs) {
    const [small, large] = [await measure(name, inputs[0]), await measure(name, inputs[1])];
    const note = `${Math.round(large.peak.median)} MB, from ${Math.round(small.peak.median)}`;
    const baseline = { name: 'a tenth of it', figure: small.ms };
    report({ name: what, note, figure: large.ms, baseline, target: { atMost: 10 } });
  }
}

export async function run(report: Report): Promise<void> {
  await refusals(report);
  await tenfold(report);
}
