import { afterAll } from 'vitest';
import { WarmboxError } from '../../src/api/errors.js';
import { openDriver } from '../../src/sandbox/drivers/local/index.js';
import { connectGuest } from '../../src/sandbox/guest.js';
import { PACK_END, packHeader } from '../../src/wire/pack.js';
import { STDOUT } from '../../src/wire/protocol.js';
import { tempFolder } from '../support/folders.js';

const limits = { memoryMb: 512, cpus: 1, processes: 128, diskMb: 2048 };
const egress = {
  connect: () => Promise.reject(new WarmboxError('NETWORK_REFUSED', 'Refused.')),
  lookup: async () => false,
};

export const driver = await openDriver({ dataDir: tempFolder(), installation: 'test' });
afterAll(() => driver.close());

let count = 0;

/** A guest in a real sandbox. */
export async function startGuest(spec = {}) {
  const full = { id: `guest${count++}`, create: true, limits, lease: 1, background: false, ...spec };
  const sandbox = await driver.start(full);
  const guest = await connectGuest(sandbox.stream, { lease: 1, egress });

  async function collect(method, params, options = {}) {
    const out = [];
    const err = [];
    const onData = (data, lane) => void (lane === STDOUT ? out : err).push(data);
    const result = await guest.call(method, params, { onData, ...options });
    const data = Buffer.concat(out);
    return { ...result, data, stdout: data.toString(), stderr: Buffer.concat(err).toString() };
  }
  const exec = (command, params = {}, options = {}) => collect('exec', execParams(command, params), options);
  const step = (text, params = {}) => {
    const defaults = { cwd: '/workspace', env: guest.hello.env, mkdirs: [], timeoutMs: 30_000, captureExports: true };
    return collect('step', { script: { text }, ...defaults, ...params });
  };
  const sh = async (command) => (await exec(command)).stdout;
  return { id: full.id, sandbox, guest, collect, exec, step, sh };
}

export function execParams(command, params = {}) {
  return { command, cwd: '/workspace', env: {}, stdin: false, timeoutMs: 30_000, ...params };
}

export async function* bytes(...chunks) {
  for (const chunk of chunks) yield Buffer.from(chunk);
}

export function packOf(files) {
  const entries = Object.entries(files).flatMap(([path, text]) => [
    packHeader({ path, type: 'file', mode: 0o755, size: Buffer.byteLength(text) }),
    Buffer.from(text),
  ]);
  return Buffer.concat([...entries, PACK_END]);
}
