import { WarmboxError } from '../api/errors.js';
import { type Child, readStart } from './items.js';
import { decodeText } from './text.js';

const IGNORE_FILE = '.warmboxignore';
const MAX_IGNORE_BYTES = 16 * 1024;

const systemLitter = /^(?:__MACOSX|\.DS_Store|\._.*|Icon\r|Thumbs\.db|desktop\.ini|.*:Zone\.Identifier)$/;
const localOnly =
  /^(?:\.env(?:\.(?!(?:.*\.)?(?:example|sample|template|dist)$).+)?|\.git|\.hg|\.svn|node_modules|\.?venv|__pycache__)$/;

/** What file managers add by themselves. It is dropped without a word. */
export function isSystemLitter(name: string): boolean {
  return systemLitter.test(name);
}

/** Secrets, and what was built for the author's own machine. */
export function isLocalOnly(name: string): boolean {
  return localOnly.test(name);
}

/** `ignored` is the author's own choice, and needs no warning. */
export type LeaveOut = (path: string, name: string, isFolder: boolean) => 'kept' | 'ignored' | 'local';

const byDefault: LeaveOut = (_path, name) => (isLocalOnly(name) ? 'local' : 'kept');

export async function readLeaveOut(label: string, rootChildren: Child[]): Promise<LeaveOut> {
  const file = rootChildren.find(([name]) => name === IGNORE_FILE)?.[1];
  if (file?.type !== 'file') return byDefault;
  if (file.size > MAX_IGNORE_BYTES) {
    throw new WarmboxError('LIMIT_EXCEEDED', `${IGNORE_FILE} in ${label} is over the limit of 16 KiB. Shorten it.`);
  }
  const { default: ignore } = await import('ignore');
  const patterns = decodeText(await readStart(IGNORE_FILE, file));
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path, name, isFolder) => {
    // Without it, an export would be read by other rules than the folder was.
    if (path === IGNORE_FILE) return 'kept';
    const { ignored, unignored } = rules.test(isFolder ? `${path}/` : path);
    if (ignored) return 'ignored';
    return unignored ? 'kept' : byDefault(path, name, isFolder);
  };
}
