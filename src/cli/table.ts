import { print, printable, tell } from './print.js';

/** Aligned columns, a row a line. On a terminal the last column is cut to fit. */
export async function printTable(head: string[], rows: string[][], whenEmpty: string): Promise<void> {
  if (rows.length === 0) return tell(whenEmpty);
  const { default: width } = await import('string-width');
  const { default: truncate } = await import('cli-truncate');
  const lines = [head, ...rows].map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const widths = head.map((_, column) => lines.reduce((widest, row) => Math.max(widest, width(row[column] ?? '')), 0));
  const fixed = widths.slice(0, -1).reduce((sum, each) => sum + each + 2, 0);
  const room = process.stdout.isTTY ? Math.max(20, process.stdout.columns - fixed) : undefined;
  for (const [index, row] of lines.entries()) {
    const last = row.pop() ?? '';
    const padded = row.map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - width(cell)));
    print([...padded, room ? truncate(last, room) : last].join('  ').trimEnd(), index === 0 ? 'bold' : undefined);
  }
}
