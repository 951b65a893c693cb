import { isMap, isScalar, parseDocument } from 'yaml';

const MAX_FRONTMATTER_LENGTH = 64 * 1024;
// Where real fields end and attacks on the parser's stack begin.
const MAX_FIELD_LENGTH = 16 * 1024;

export type Frontmatter = { name?: string; description?: string; setupTimeout?: string; body: string };

function parseValue(field: string): unknown {
  try {
    // With the failsafe schema every value is text, so "name: 007" keeps its zeros.
    const document = parseDocument(field, { schema: 'failsafe', uniqueKeys: false, logLevel: 'silent' });
    if (document.errors.length > 0 || !isMap(document.contents)) return undefined;
    const value = document.contents.items[0]?.value;
    return isScalar(value) ? value.value : undefined;
  } catch {
    return undefined;
  }
}

/** What the author meant by a value that YAML refuses or misreads, such as `Use when: …` or `[beta] Makes charts`. */
function asWritten(field: string): string {
  const value = field.slice(field.search(/[:：]/) + 1).trim();
  return value
    .replace(/^[|>][+-]?\n/, '')
    .replace(/\s+/g, ' ')
    .replace(/^(["'])(.*)\1$/, '$2');
}

function textOf(field: string | undefined): string | undefined {
  if (field === undefined) return undefined;
  // To YAML, "Fixes issue #12" ends at "issue". People put a space after the # of a comment.
  const value = /^[^:]*:\s+[^\s"'|>#].* #\S/.test(field) ? undefined : parseValue(field);
  return (typeof value === 'string' ? value : asWritten(field)).trim();
}

/** Undoes what editors and pasting do unseen: no-break spaces, tabs for indents, and spaces at the end. */
function withPlainSpaces(line: string): string {
  const plain = line.replaceAll('\u00a0', ' ').trimEnd();
  return plain.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
}

/** Each top-level field by itself, so that a mistake in one costs none of the others. */
function splitFields(lines: string[]): Map<string, string> {
  const margin = lines.find((line) => /^\s*[^\s#]/.test(line))?.search(/\S/) ?? 0;
  const fields = new Map<string, string>();
  let key: string | undefined;
  for (const indented of lines) {
    const line = indented.slice(0, margin).trim() === '' ? indented.slice(margin) : indented;
    const started = /^["']?([A-Za-z_][\w-]*)["']?[ \t]*[:：](?!\/\/)/.exec(line)?.[1]?.toLowerCase();
    key = started ?? key;
    if (key === undefined || line.startsWith('#')) continue;
    const before = started ? '' : `${fields.get(key)}\n`;
    if (before.length < MAX_FIELD_LENGTH) fields.set(key, before + line.slice(0, MAX_FIELD_LENGTH));
  }
  return fields;
}

function setupTimeoutOf(fields: Map<string, string>): string | undefined {
  const metadata = fields.get('metadata')?.replace(/(?<=\s)#.*/g, '') ?? '';
  const found = /(?:^|[\s{,])["']?setup[-_]?timeout["']?[ \t]*:[ \t]*["']?([^"',}#\n]*)/i.exec(metadata);
  return found?.[1]?.trim() ?? textOf(fields.get('setup-timeout'));
}

/** Reads a SKILL.md as people write them: most real ones break the specification somewhere. Never throws. */
export function parseFrontmatter(text: string): Frontmatter {
  const lines = text.slice(0, MAX_FRONTMATTER_LENGTH).trimStart().split('\n');
  const start = /^<!--|^# /.test(lines[0] ?? '') ? lines.slice(0, 10).findIndex((line) => /^---\s*$/.test(line)) : 0;
  const end = lines.findIndex((line, index) => index > start && /^(?:-{3,}|\.\.\.)\s*$/.test(line));
  if (!/^-{3,}\s*$/.test(lines[start] ?? '')) return { body: lines.join('\n') };
  // With no closing line, the fields end where the first paragraph does.
  const last = end >= 0 ? end : lines.concat('').indexOf('', start + 2);
  const fields = splitFields(lines.slice(start + 1, last).map(withPlainSpaces));
  if (start > 0 && !fields.has('name')) return { body: lines.join('\n') };
  return {
    name: textOf(fields.get('name')),
    description: textOf(fields.get('description')),
    setupTimeout: setupTimeoutOf(fields),
    body: lines.slice(last + 1).join('\n'),
  };
}
