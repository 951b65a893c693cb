import { posix } from 'node:path';
import { shellQuote } from '../api/content.js';
import type { Entry } from './items.js';

export const ENTRYPOINT = 'entrypoint.sh';

const run = (path: string): string => `bash ${shellQuote(path.replace(/^-/, './-'))}`;

function npmInstall(path: string): string {
  const folder = posix.dirname(path);
  return folder === '.' ? 'npm install' : `cd ${shellQuote(`./${folder}`)} && npm install`;
}

/** What authors ship in place of an entrypoint, the likeliest first, each with the line that runs it. */
const setups: [fileName: RegExp, line: (path: string) => string][] = [
  [/(?:^|\/)entry[-_]?point(?:\.sh|\.bash|\.sh\.txt)$/i, run],
  [/(?:^|\/)(?:install|setup)\.sh$/i, run],
  [/(?:^|\/)requirements\.txt$/, (path) => `pip install -r ${shellQuote(path)}`],
  [/(?:^|\/)package\.json$/, npmInstall],
];

/** Spaces that cannot be seen but change what bash does. Removing them would be a guess, so they are pointed out. */
export function straySpaceHint(script: string): string | undefined {
  const endWords = new Set(Array.from(script.matchAll(/(?<!<)<<-? ?["']?(\w+)/g), (match) => match[1]));
  const index = script.split('\n').findIndex((line) => {
    const visible = line.trimEnd();
    return visible !== line && (visible.endsWith(' \\') || endWords.has(visible.trimStart()));
  });
  if (index < 0) return undefined;
  return `Line ${index + 1} of ${ENTRYPOINT} ends in a space, which undoes its "\\" or here-document end. Remove the space.`;
}

/** For a package with no entrypoint: a warning if its author seems to expect that something will run. */
export function setupHint(entries: Entry[]): string | undefined {
  const depth = (path: string): number => path.split('/').length;
  const paths = entries.map(({ path }) => path).filter((path) => /\.(?:sh|bash|txt|json)$/i.test(path));
  for (const [fileName, line] of setups) {
    const [path] = paths.filter((each) => fileName.test(each)).sort((a, b) => depth(a) - depth(b));
    if (path) {
      return `Nothing will run ${path}: only a root ${ENTRYPOINT} runs at setup. Add one with the line: ${line(path)}`;
    }
  }
  return undefined;
}
