import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export type Figure = { median: number; p95: number };

/** One line of the results. Each scenario file exports `run(report)` and calls `report` for each of its lines. */
export type Row = {
  name: string;
  figure: Figure;
  /** `ms` unless given. */
  unit?: string;
  /** Measured in the same run. With one, the target is a ratio of medians; without, it is the median itself. */
  baseline?: { name: string; figure: Figure };
  /** `fasterBy` is the baseline's median over the figure's. */
  target?: { atMost: number } | { fasterBy: number };
  note?: string;
};
export type Report = (row: Row) => void;

export function figureOf(samples: number[]): Figure {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number): number =>
    sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
  return { median: at(0.5), p95: at(0.95) };
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** `before` and `after` are not timed. A `run` that returns a number has timed itself. */
export type Case = {
  run(round: number): Promise<unknown>;
  before?(round: number): Promise<unknown>;
  after?(round: number): Promise<unknown>;
};

export type Rounds = {
  rounds: number;
  warmUp?: number /** Calls in a row before the next case has its turn. */;
  batch?: number;
};

/** Times the cases by turns, so that the machine's moods fall on all of them alike. */
export async function sideBySide<Name extends string>(
  cases: Record<Name, Case | Case['run']>,
  options: Rounds,
): Promise<Record<Name, Figure>> {
  const { rounds, warmUp = Math.ceil(rounds / 10), batch = 1 } = options;
  const entries = Object.entries<Case | Case['run']>(cases).map(([name, given]) => ({
    name,
    test: typeof given === 'function' ? { run: given } : given,
    samples: [] as number[],
  }));
  for (let first = 0; first < warmUp + rounds; first += batch) {
    for (const { test, samples } of entries) {
      for (let round = first; round < Math.min(first + batch, warmUp + rounds); round++) {
        await test.before?.(round);
        const began = performance.now();
        const own = await test.run(round);
        if (round >= warmUp) samples.push(typeof own === 'number' ? own : performance.now() - began);
        await test.after?.(round);
      }
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, figureOf(samples)])) as Record<Name, Figure>;
}

/** Runs a program to its end, and fails if it does. */
export async function runProgram(program: string, args: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  const [code] = await once(spawn(program, args, { env }), 'close');
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}`);
}

export const oneSpawn = (): Promise<void> => runProgram('bash', ['-c', 'true']);
export const oneBwrap = (): Promise<void> => runProgram('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']);

/** A folder that is removed when the scenario's process has ended. */
export function scratchFolder(): string {
  return mkdtempSync(join(process.env.BENCH_SCRATCH ?? tmpdir(), 'bench-'));
}
