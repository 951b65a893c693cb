import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Warmbox } from 'warmbox';
import { scratchFolder } from './measure.js';

const listen = `
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
const listen = ({ fetch }) => serve({ fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => console.log(port));`;

export const emptyRoute = `${listen}
listen(new Hono().post('/', (c) => c.json({})));`;

/** The least that any server could do: no key, validation, cancellation, log or metric. */
export const bareRoutes = (dataDir: string): string => `${listen}
const box = await (await import('warmbox')).Warmbox.open({ dataDir: ${JSON.stringify(dataDir)} });
const chat = box.chat('app', 'chat');
process.on('SIGTERM', () => box.close().then(() => process.exit()));
listen(
  new Hono()
    .post('/prepare', async (c) => c.json(await chat.prepare()))
    .post('/exec', async (c) => c.json(await chat.exec('true'))),
);`;

async function start(args: string[]): Promise<{ child: ChildProcess; line: string }> {
  const log = openSync(join(scratchFolder(), 'log'), 'w');
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', log] });
  for await (const line of child.stdout ? createInterface(child.stdout) : []) return { child, line };
  throw new Error(`node ${args.join(' ')} did not start.`);
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.kill()) await once(child, 'exit');
}

/** Called by node:http on a kept connection, as our client is. `fetch` would flatter the ratio. */
export async function startHono(script: string): Promise<{ call(path: string): Promise<void>; stop(): Promise<void> }> {
  const { child, line: port } = await start(['--input-type=module', '-e', script]);
  const options = { agent: new Agent({ keepAlive: true }), host: '127.0.0.1', port, method: 'POST' };
  return {
    call: (path) =>
      new Promise((resolve, reject) => {
        request({ ...options, path }, (response) => {
          if (response.statusCode !== 200) reject(new Error(`${path} answered ${response.statusCode}`));
          response.resume().on('end', resolve);
        })
          .on('error', reject)
          .end();
      }),
    stop: () => stop(child),
  };
}

export type Server = { box: Warmbox; url: string; key: string; memoryMb(): Promise<number>; stop(): Promise<void> };

/** `warmbox serve` as users run it: in a process of its own, checking keys and logging each request. */
export async function startServer(): Promise<Server> {
  const flags = ['--json', '--port', '0', '--spares', '0', '--max-awake', '250', '--data-dir', scratchFolder()];
  const { child, line } = await start(['dist/cli.cjs', 'serve', ...flags]);
  const { url, firstKey } = JSON.parse(line);
  const box = await Warmbox.connect({ url, apiKey: firstKey });
  return {
    box,
    url,
    key: firstKey,
    async memoryMb() {
      const reply = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${firstKey}` } });
      return Number(/^process_resident_memory_bytes (\d+)/m.exec(await reply.text())?.[1]) / 2 ** 20;
    },
    async stop() {
      await box.close();
      await stop(child);
    },
  };
}
