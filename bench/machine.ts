import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export function descendantsOf(pid: number): number[] {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
      readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '),
    );
    return children.filter(Boolean).flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);
  } catch {
    // It has just ended.
    return [];
  }
}

export function kilobytesIn(folder: string): number {
  return Number.parseInt(execFileSync('sh', ['-c', 'du -sk "$1" 2>/dev/null; true', '-', folder]).toString(), 10);
}
