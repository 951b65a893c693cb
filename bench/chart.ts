import type { Row } from './measure.js';
import { formatNumber } from './table.js';

const WIDTH = 760;
const LEFT = 250;
const PLOT = 430;
const ROW = 34;
const TOP = 50;

/** Medians as bars on a logarithmic axis: they span four powers of ten. */
export function drawChart(rows: Row[]): string {
  const powers = [0.1, 1, 10, 100, 1000, 10_000, 100_000];
  const x = (ms: number): number => Math.round(LEFT + (PLOT * Math.max(0, Math.log10(ms) + 1)) / (powers.length - 1));
  const bottom = TOP + rows.length * ROW;
  const time = (ms: number): string => (ms >= 1000 ? `${formatNumber(ms / 1000)} s` : `${formatNumber(ms)} ms`);
  const grid = powers.map(
    (ms) =>
      `<path d="M${x(ms)} ${TOP - 6}V${bottom}" stroke="#e3e6ea"/><text x="${x(ms)}" y="${bottom + 18}" text-anchor="middle" fill="#667">${time(ms)}</text>`,
  );
  const bars = rows.map(({ name, figure }, index) => {
    const y = TOP + index * ROW;
    return `<text x="${LEFT - 12}" y="${y + 16}" text-anchor="end">${name.replace(/^.*?: /, '')}</text>
<rect x="${LEFT}" y="${y}" width="${x(figure.median) - LEFT}" height="22" rx="3" fill="${name.includes('cold') ? '#98a2ae' : '#e2621b'}"/>
<text x="${x(figure.median) + 8}" y="${y + 16}" font-weight="600">${time(figure.median)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 34}" font-family="system-ui, sans-serif" font-size="13" fill="#1c2128" role="img">
<title>Time to a command's first output</title>
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="20" y="28" font-size="15" font-weight="600">Time to first output, for a skill that installs pandas (median, log scale)</text>
${[...grid, ...bars].join('\n')}
</svg>
`;
}
