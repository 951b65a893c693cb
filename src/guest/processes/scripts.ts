import type { Variables } from '../../api/chat.js';
import { requireTool } from './run-tool.js';

/** Linux refuses an argument or variable of this size. */
export const MAX_ARGUMENT_BYTES = 128 * 1024;

function escapeBytes(text: string): string {
  const escaped = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return Buffer.from(text)
    .toString('latin1')
    .replace(/[^ -~]|['\\]/g, escaped);
}

/** One word of bash, all in printable ASCII and line ends: `read` mangles some other bytes, and counts others in groups. */
export function quote(text: string): string {
  return /[^ -~\n]|'/.test(text) ? `$'${escapeBytes(text)}'` : `'${text}'`;
}

/** Names that a running bash refuses, ignores or acts on, so that they only arrive intact when it starts. */
const startOnly =
  /^(?:BASH(?!_ENV$).*|COMP_.*|EPOCH.*|E?UID|PPID|GROUPS|SHELLOPTS|SHLVL|IFS|S?RANDOM|SECONDS|LINENO|FUNCNAME|HISTCMD|OPT(?:IND|ERR|ARG)|DIRSTACK|PIPESTATUS|POSIXLY_CORRECT|TMOUT|REPLY|_)$/;

/** The commands that change a shell's variables from `from` to `to`, unless no commands can. */
export function changeEnv(from: Variables, to: Variables): string | undefined {
  let script = '';
  for (const name of new Set([...Object.keys(from), ...Object.keys(to)])) {
    const value = Object.hasOwn(to, name) ? to[name] : undefined;
    if (value === from[name]) continue;
    if (!/^[A-Za-z_]\w*$/.test(name) || startOnly.test(name)) return undefined;
    if (value !== undefined && (value.length * 4 > MAX_ARGUMENT_BYTES || value.includes('\0'))) return undefined;
    script += value === undefined ? `unset ${name}; ` : `export ${name}=${quote(value)}; `;
  }
  return script;
}

let bash: string | undefined;

/** Replaces the waiting shell by a new bash with these arguments. */
export function freshBash(...args: string[]): string {
  bash ??= requireTool('bash');
  return `exec -a bash ${[bash, ...args].map(quote).join(' ')}`;
}

/** One program and its arguments: no operator, redirection, substitution or second line. */
const simpleCommand = /^([\w./:+-]+)(?: (?:[^;&|<>()\n`\\#'"$]|\$[A-Za-z]|'[^']*'|"[^"`$\\]*")*)?$/;
const MAX_SIMPLE_LENGTH = 4096;
const plainBuiltins = new Set(['true', 'false', ':', 'echo', 'printf', 'pwd', 'exit', 'test']);

/**
 * What the waiting shell runs for `bash -c command`. A simple command runs there, the same and without a second bash;
 * any other gets the real thing. `isBuiltin` means that it starts no program.
 */
export function commandScript(command: string, env: Variables): { script: string; isBuiltin: boolean } {
  if (Buffer.byteLength(command) >= MAX_ARGUMENT_BYTES) {
    // Too long to be an argument. Under eval only the wording of syntax errors and traces differs.
    const reader = freshBash('-c', 'eval "exec 3<&-; $(</dev/fd/3)"');
    // Not `quote`: bash takes quadratic time over a word of many apostrophes.
    return { script: `${reader} 3< <(printf %b '${escapeBytes(command)}')`, isBuiltin: false };
  }
  const exact = freshBash('-c', '--', command);
  const mayBeSimple = command.length <= MAX_SIMPLE_LENGTH && env.BASH_ENV === undefined && !command.includes('$BASH');
  const program = mayBeSimple ? simpleCommand.exec(command)?.[1] : undefined;
  if (program === undefined || program === 'time' || program.startsWith('-'))
    return { script: exact, isBuiltin: false };
  if (plainBuiltins.has(program)) return { script: `eval ${quote(command)}`, isBuiltin: true };
  const isProgram = program.includes('/')
    ? `[[ -f ${program} && -x ${program} ]]`
    : `hash ${program} 2>&- && [[ \${BASH_CMDS[${program}]-} ]]`;
  return { script: `${isProgram} && eval ${quote(`exec ${command}`)}; ${exact}`, isBuiltin: false };
}
