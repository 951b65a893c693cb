import * as z from 'zod';
import { shellQuote } from '../../api/content.js';
import { plainText } from '../../api/inputs.js';
import { firstEntries, MAX_LINES } from '../truncate.js';
import { defineTool } from './define-tool.js';
import { absolutePath, mustBe, optionalPath, runScript } from './run-script.js';
import { relativeLines, SKIPPED_FOLDERS, walk } from './walk.js';

const MAX_LINE_CHARACTERS = 500;

/** From grep's `path NUL number:text` lines: the text to show, and how many of its lines hold `limit` matches. */
function format(output: string, limit: number): { text: string; lines: number } {
  let matches = 0;
  let lines = MAX_LINES;
  const formatted = output.split('\n').map((line, index) => {
    const [, path, number, mark, text = ''] = /^([^\0]*)\0(\d+)([:-])(.*?)\r?$/s.exec(line) ?? [];
    if (path === undefined) return line;
    if (mark === ':' && ++matches === limit + 1) lines = index;
    const start = [...text].slice(0, MAX_LINE_CHARACTERS).join('');
    return `${path}${mark}${number}${mark}${start}${start === text ? '' : ' [Line cut: use sandbox_read_file]'}`;
  });
  return { text: formatted.join('\n'), lines };
}

export const grep = defineTool({
  name: 'sandbox_grep',
  description: `Search the text of files in the sandbox. Returns path:line:text. Skips binary files and ${SKIPPED_FOLDERS.join(', ')}.`,
  readOnly: true,
  input: z.strictObject({
    pattern: plainText
      .min(1)
      .max(8192)
      .refine((pattern) => !pattern.includes('\n'), 'must be one line')
      .describe('A Perl-style regular expression.'),
    path: optionalPath.describe('A folder or a file. Default: /workspace.'),
    glob: plainText.max(4096).optional().describe('Only files that match, such as *.ts or src/**/*.py.'),
    ignoreCase: z.boolean().optional(),
    literal: z.boolean().optional().describe('Take the pattern as plain text.'),
    context: z.int().min(0).optional().describe('Lines to show before and after each match.'),
    limit: z.int().min(1).max(1000).optional().describe('The most matches to show. Default: 100.'),
  }),
  async run({ pattern, path = '.', glob, ignoreCase, literal, context: around, limit = 100 }, context) {
    const root = absolutePath(path);
    // A final $ must match before the CR of a CRLF too.
    const wanted = literal ? pattern : pattern.replace(/(?<!\\)((?:\\\\)*)\$$/, '$1\\r?$$');
    const flags = [literal ? '-F' : '-P', ignoreCase && '-i', around && `-C${Math.min(around, MAX_LINES)}`];
    const search = `grep -asHnZ ${flags.filter(Boolean).join(' ')} -e ${shellQuote(wanted)}`;
    // In the C locale only a NUL makes a file binary, so text in a legacy encoding is searched too.
    const textFiles = `${walk(root, glob, '-type f -print0')} | sort -z | LC_ALL=C xargs -0r grep -sIlZ ''`;
    const script = [
      mustBe('file or folder', root),
      `${search} /dev/null; (( $? < 2 )) || { echo 'Correct the pattern, or set literal.' >&2; exit 2; }`,
      `${textFiles} | xargs -0r ${search} | cut -b 1-8192`,
    ];
    const { text, lines } = format(relativeLines(await runScript(script, context)), limit);
    return firstEntries(text, 'Raise limit, or narrow the pattern, path or glob.', { lines }) || '[No matches]';
  },
});
