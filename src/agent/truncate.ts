export const MAX_LINES = 2000;
export const MAX_BYTES = 50 * 1024;

export type Truncated = {
  text: string;
  /** How many lines `text` holds. */
  lines: number;
  /** `line`: one line was too long by itself, and `text` is a part of it. */
  cut: 'nothing' | 'lines' | 'line';
};

type Bounds = { lines?: number; bytes?: number };

function partOfLine(line: string, keep: 'head' | 'tail', size: number): string {
  const bytes = Buffer.from(line);
  let border = keep === 'head' ? size : bytes.length - size;
  while (((bytes[border] ?? 0) & 0xc0) === 0x80) border += keep === 'head' ? -1 : 1;
  return keep === 'head' ? bytes.toString('utf8', 0, border) : bytes.toString('utf8', border);
}

/** The start or the end of `text` that a model is shown: whole lines where one fits, and always whole characters. */
export function truncate(text: string, keep: 'head' | 'tail', bounds: Bounds = {}): Truncated {
  const maxLines = Math.min(bounds.lines ?? MAX_LINES, MAX_LINES);
  const maxBytes = bounds.bytes ?? MAX_BYTES;
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (keep === 'tail') lines.reverse();

  const kept: string[] = [];
  let size = 0;
  for (const line of lines) {
    size += Buffer.byteLength(line);
    if (kept.length === 0 && size > maxBytes) return { text: partOfLine(line, keep, maxBytes), lines: 1, cut: 'line' };
    if (kept.length === maxLines || size > maxBytes) break;
    kept.push(line);
  }
  if (keep === 'tail') kept.reverse();
  return { text: kept.join(''), lines: kept.length, cut: kept.length < lines.length ? 'lines' : 'nothing' };
}

/** `text`, then each note in brackets on a line of its own. */
export function withNotes(text: string, ...notes: (string | false | undefined)[]): string {
  const lines = notes.filter(Boolean).map((note) => `[${note}]`);
  if (lines.length === 0) return text;
  return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${lines.join('\n')}`;
}

/** The start of a list with one entry a line. `cure` says how to see the rest. */
export function firstEntries(text: string, cure: string, bounds?: Bounds): string {
  const shown = truncate(text, 'head', bounds);
  return withNotes(shown.text, shown.cut !== 'nothing' && `Cut after ${shown.lines} lines. ${cure}`);
}
