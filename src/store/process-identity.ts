import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../api/errors.js';

const isLinux = process.platform === 'linux';

/** Where a process id has one meaning. */
const machine = isLinux
  ? `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}${readlinkSync('/proc/self/ns/pid')}`
  : hostname();

/** Tells a process from a later one with the same id. Undefined once it has ended. */
function birthOf(pid: number): string | undefined {
  try {
    if (!isLinux) return process.kill(pid, 0) && 'running';
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    return codeOf(error) === 'EPERM' ? 'running' : undefined;
  }
}

export const thisProcess = `${machine} ${process.pid} ${birthOf(process.pid)}`;

export function processStatus(identity: string): 'running' | 'ended' | 'elsewhere' {
  const [where, pid, birth] = identity.split(' ');
  if (where !== machine) return 'elsewhere';
  return birthOf(Number(pid)) === birth ? 'running' : 'ended';
}
