import type { Row } from './measure.js';

export const HEADINGS = ['What', 'Median', 'p95', 'Baseline, median (p95)', 'Ratio', 'Target'];

export function formatNumber(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 3 });
}

function ratioOf({ figure, baseline, target }: Row): number {
  if (!baseline) return figure.median;
  return target && 'fasterBy' in target
    ? baseline.figure.median / figure.median
    : figure.median / baseline.figure.median;
}

export function isMet(row: Row): boolean {
  const { target } = row;
  return !target || ('fasterBy' in target ? ratioOf(row) >= target.fasterBy : ratioOf(row) <= target.atMost);
}

export function cellsOf(row: Row): [string, string, string, string, string, string] {
  const { name, figure, baseline, target, note, unit = 'ms' } = row;
  const amount = (value: number): string => `${formatNumber(value)} ${unit}`.trim();
  const isSpeedUp = target && 'fasterBy' in target;
  const goal =
    target &&
    ('fasterBy' in target
      ? `at least ${target.fasterBy}x`
      : `at most ${baseline ? `${target.atMost}x` : amount(target.atMost)}`);
  return [
    note ? `${name} (${note})` : name,
    amount(figure.median),
    amount(figure.p95),
    baseline ? `${baseline.name}: ${amount(baseline.figure.median)} (${formatNumber(baseline.figure.p95)})` : '',
    baseline ? `${formatNumber(ratioOf(row))}x${isSpeedUp ? ' faster' : ''}` : '',
    goal ? `${goal}${isMet(row) ? '' : ' (missed)'}` : '',
  ];
}

export function markdownTable([headings = [], ...rows]: string[][]): string {
  return [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
