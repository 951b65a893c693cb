import type { Variables } from '../../api/chat.js';
import { readSmallText } from '../files/read.js';
import { requireTool } from './run-tool.js';
import { quote } from './scripts.js';

const MAX_ENV_BYTES = 1024 * 1024;
const notExports = /^(?:_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|BASH_FUNC_.*|PS[0-2]|WARMBOX_ENV|WARMBOX_ON_WAKE)$/;

/**
 * Wraps one line of bash so that the variables that it ends with are saved in `file`. An EXIT trap would be replaced by
 * the script's own and skipped by `exec`, so a DEBUG trap saves them just before `exit` or `exec` too.
 */
export function savingExports(line: string, file: string): string {
  const save = `[[ $BASHPID != "$$" ]] || ${requireTool('env')} -0 >|${quote(file)} || :`;
  const leaves = ['', 'builtin\\ ', 'command\\ '].flatMap((prefix) => [`${prefix}exit*`, `${prefix}exec\\ *`]);
  const beforeLeaving = `{ case $BASH_COMMAND in ${leaves.join('|')}) __warmbox_save "$_";; esac; } 2>/dev/null`;
  return [
    `__warmbox_save() { ${save}; }`,
    `trap '{ __warmbox_save; } 2>/dev/null' EXIT`,
    'set -T',
    `trap ${quote(beforeLeaving)} DEBUG`,
    line,
    '{ __warmbox_status=$?; set +x; __warmbox_save; } 2>/dev/null',
    'builtin exit "$__warmbox_status"',
  ].join('; ');
}

/** What was saved in `file` that differs from `before`, if anything was saved. */
export function readExports(file: string, before: Variables): Variables | undefined {
  const saved = readSmallText(file, MAX_ENV_BYTES);
  if (!saved) return undefined;
  const changed: [string, string][] = [];
  for (const line of saved.split('\0')) {
    const name = line.slice(0, Math.max(0, line.indexOf('=')));
    const value = line.slice(name.length + 1);
    if (name !== '' && !notExports.test(name) && before[name] !== value) changed.push([name, value]);
  }
  return Object.fromEntries(changed);
}
