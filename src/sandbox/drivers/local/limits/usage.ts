import { promises, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { LAYERS } from '../folders.js';
import { type Host, readIfThere } from '../host.js';
import { childrenOf, descendantsOf, namesIn } from '../processes.js';
import { tryProgram } from '../run-program.js';

const bytesOf = (text: string, key: string) =>
  Number(new RegExp(`^${key}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) * 1024;

export function filesystemUse(path: string): number {
  try {
    const { blocks, bfree, bsize } = statfsSync(path);
    return (blocks - bfree) * bsize;
  } catch {
    return 0;
  }
}

export async function diskUse(host: Host, folder: string): Promise<number> {
  const du = ['du', '--summarize', '--total', '--block-size=1', ...LAYERS.map((layer) => join(folder, layer))];
  // In a user namespace, an ordinary user can enter the folders that the sandbox has closed.
  const rights = host.sandboxId ? [] : [host.unshare, '--user', '--map-root-user'];
  const { stdout } = await tryProgram('nice', [...rights, ...du]);
  return Number(/^(\d+)\ttotal$/m.exec(stdout)?.[1] ?? 0);
}

export function hostMemoryUse(): number {
  const text = readIfThere('/proc/meminfo');
  return bytesOf(text, 'AnonPages') + bytesOf(text, 'Shmem') - bytesOf(text, 'SwapFree');
}

/** Every process of a sandbox but its pid 1 and the guest, which is that one's first child. */
export function workloadsOf(init: number): number[] {
  const [guest] = childrenOf(init);
  return descendantsOf(init).filter((pid) => pid !== guest);
}

/** Pages that processes share count once, and files in /dev/shm count too. */
export async function memoryUse(init: number): Promise<{ total: number; byProcess: Map<number, number> }> {
  const byProcess = new Map<number, number>();
  let total = filesystemUse(`/proc/${init}/root/dev`);
  for (const pid of descendantsOf(init)) {
    const text = await promises
      .readFile(`/proc/${pid}/smaps_rollup`, 'utf8')
      .catch(() => readIfThere(`/proc/${pid}/status`));
    const keys = ['Pss_Anon', 'Pss_Shmem', 'SwapPss', 'RssAnon', 'RssShmem', 'VmSwap'];
    const bytes = keys.reduce((sum, key) => sum + bytesOf(text, key), 0);
    byProcess.set(pid, bytes);
    total += bytes;
  }
  return { total, byProcess };
}

export function threadCount(init: number): number {
  return descendantsOf(init).reduce((sum, pid) => sum + namesIn(`/proc/${pid}/task`).length, 0);
}
