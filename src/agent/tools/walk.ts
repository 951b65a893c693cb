import { shellQuote } from '../../api/content.js';
import { WORKSPACE } from '../../wire/protocol.js';

export const SKIPPED_FOLDERS = ['.git', 'node_modules', '.venv', '__pycache__'];

function escapeRegex(text: string): string {
  return text.replace(/[\\.*+?^$|(){}[]/g, '\\$&');
}

/** A glob as a POSIX extended regular expression. */
function globToRegex(glob: string): string {
  return glob.replace(/\\.|\*\*\/|\*\*|\[[!^]?[^\]/]+\]|\{[^{}]*,[^{}]*\}|./gsu, (token) => {
    if (token === '**/') return '(.*/)?';
    if (token === '**') return '.*';
    if (token === '*') return '[^/]*';
    if (token === '?') return '[^/]';
    if (token.length > 1 && token.startsWith('[')) return token.replace(/^\[!/, '[^');
    if (token.length > 1 && token.startsWith('{'))
      return `(${token.slice(1, -1).split(',').map(globToRegex).join('|')})`;
    return escapeRegex(token.replace(/^\\(?=.)/s, ''));
  });
}

/**
 * A `find` command that applies `action` to what is under `root` and matches `glob`. A glob with no slash matches
 * names at any depth. It follows links, since every skill's folder is one.
 */
export function walk(root: string, glob: string | undefined, action: string): string {
  const under = `${escapeRegex(root.replace(/\/$/, ''))}/`;
  const skipped = SKIPPED_FOLDERS.filter((name) => !glob?.split('/').includes(name)).map(escapeRegex);
  const pruned = ['/(proc|sys|dev)', ...skipped.map((name) => `${under}(.*/)?${name}`)].join('|');
  const words = ['find', '-L', root, '-regextype', 'posix-extended', '-regex', pruned, '-prune', '-o'];
  if (glob) {
    const start = glob.startsWith('/') ? '' : glob.includes('/') ? under : '.*/';
    words.push('-regex', start + globToRegex(glob.replace(/^\.\//, '')));
  }
  // A link that loops, or a folder that cannot be read, is no reason to fail a search.
  return `${words.map(shellQuote).join(' ')} ${action} 2>/dev/null`;
}

/** Lines that begin with a path, made shorter where that is in the workspace. */
export function relativeLines(output: Buffer): string {
  return output.toString().replace(new RegExp(`(?<=^|\\n)${WORKSPACE}/(?!\\n)`, 'g'), '');
}
