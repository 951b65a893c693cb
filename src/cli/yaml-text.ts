import { isMap, isScalar, parseDocument } from 'yaml';
import { messageOf, WarmboxError } from '../api/errors.js';

/** YAML forbids indenting with tabs. Those that indent become spaces; those inside a script's own text stay. */
function untab(text: string): string {
  let block: { parentDepth: number; depth?: number } | undefined;
  const lines = text.split('\n').map((line) => {
    const tabs = line.search(/[^\t]|$/);
    if (line.trim() !== '') {
      if (block && tabs <= block.parentDepth) block = undefined;
      if (block) block.depth ??= tabs;
      else if (/[:-]\s+[|>][+-]?\s*(?:#.*)?$/.test(line)) block = { parentDepth: tabs };
    }
    const depth = Math.min(tabs, block?.depth ?? tabs);
    return '  '.repeat(depth) + line.slice(depth);
  });
  return lines.join('\n');
}

/** Undoes what copying from a web page or a chat adds: a code fence, and no-break spaces where YAML needs spaces. */
function unpaste(text: string): string {
  const bare = text.replace(/^```\w*(\n.*\n)```\s*$/s, '$1');
  return bare.replace(/^[ \u00a0]*(?:(?:[\w-]+:|-)[ \u00a0])?/gm, (start) => start.replaceAll('\u00a0', ' '));
}

/** A YAML map with every value as it was written, so that `1.10`, `007` and `no` are not changed. */
export function parseYamlAsText(saved: string, path: string): Record<string, unknown> {
  const text = unpaste(saved);
  // With both tabs and spaces nobody can tell how wide a tab is, and the parser's refusal names the line.
  const source = /^ +[^\s#]/m.test(text) ? text : untab(text);
  const document = parseDocument(source, { schema: 'failsafe', merge: true });
  const refuse = (cause: string): never => {
    throw new WarmboxError('INVALID_INPUT', `${path} ${cause}`);
  };
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS') refuse('holds several YAML documents. Give each app a file of its own.');
  if (error) refuse(`is not valid YAML. ${error.message.split('\n')[0]?.replace(/:$/, '')}.`);
  if (!isMap(document.contents)) refuse('does not describe an app. Begin it with a line such as "id: analyst".');
  const script = document.get('startupScript', true);
  if (
    isScalar(script) &&
    script.type === 'PLAIN' &&
    source.slice(script.range?.[0], script.range?.[1]).includes('\n')
  ) {
    refuse('has a startupScript whose lines YAML would join into one. Write "startupScript: |" above them.');
  }
  try {
    return document.toJS();
  } catch (error) {
    return refuse(`is not valid YAML. ${messageOf(error)}. Put a value that begins with "*" in quotes.`);
  }
}
