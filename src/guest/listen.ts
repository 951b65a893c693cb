import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname } from 'node:path';
import type { Duplex } from 'node:stream';
import { HOME, WORKSPACE } from '../wire/protocol.js';
import { GREETING_PREFIX, type Greeting, STAMP_FOLDER } from './listen-greeting.js';

// Abstract, so that no workload can delete it.
const SOCKET = '\0warmbox-guest';
const PATIENCE_MS = 60_000;

type Serve = (stream: Duplex) => void;

function placeFiles({ stamp, files }: Greeting): void {
  const stampFile = { path: `${STAMP_FOLDER}/${stamp}`, text: '', mode: 0o644 };
  try {
    for (const folder of [WORKSPACE, `${HOME}/.local/bin`]) mkdirSync(folder, { recursive: true });
    if (existsSync(stampFile.path)) return;
    rmSync(STAMP_FOLDER, { force: true, recursive: true });
    for (const { path, text, mode } of [...files, stampFile]) {
      mkdirSync(dirname(path), { recursive: true });
      rmSync(path, { force: true, recursive: true });
      writeFileSync(path, text, { mode });
    }
  } catch (error) {
    // A sandbox with a full disk must still start, or nobody could empty it.
    process.stderr.write(`${error}\n`);
  }
}

/** Takes the host's greeting and answers with one byte. Frames follow. */
function greeted(stream: Duplex, serve: Serve): void {
  const chunks: Buffer[] = [];
  stream.on('readable', function read() {
    for (let chunk = stream.read(); chunk; chunk = stream.read()) chunks.push(chunk);
    const text = chunks.at(-1)?.at(-1) === 0x0a ? Buffer.concat(chunks).toString() : '';
    // What precedes the prefix is the body of Docker's attach request, which some engines pass on.
    const start = text.indexOf(GREETING_PREFIX);
    if (start < 0) return;
    stream.off('readable', read);
    placeFiles(JSON.parse(text.slice(start + GREETING_PREFIX.length)));
    stream.write('\n');
    // A stream starts to flow again only on the tick after its last 'readable' listener has gone.
    setImmediate(serve, stream);
  });
}

function attach(stdio: Duplex, serve: Serve): void {
  const abandoned = setTimeout(() => process.exit(1), PATIENCE_MS);
  for (const event of ['end', 'error', 'close']) stdio.on(event, () => process.exit(0));
  greeted(stdio, (stream) => {
    clearTimeout(abandoned);
    serve(stream);
  });
}

function listen(serve: Serve): void {
  createServer((socket) => {
    socket.on('error', () => {});
    greeted(socket, serve);
  }).listen(SOCKET);
}

function join(stdio: Duplex, deadline: number): void {
  const socket = connect(SOCKET);
  socket.once('error', () => {
    if (Date.now() > deadline) process.exit(1);
    setTimeout(join, 10, stdio, deadline);
  });
  socket.once('connect', () => {
    socket.removeAllListeners('error').on('error', () => process.exit(1));
    socket.on('close', () => stdio.end(() => process.exit(0)));
    stdio
      .on('error', () => process.exit(1))
      .pipe(socket)
      .pipe(stdio, { end: false });
  });
}

/**
 * The guest in a container, by its first argument:
 * `attach` serves stdin and stdout and ends with them; `listen` outlives its connections, each made by a `join`.
 * `stdio` is a function because a container that only listens may have no stdin.
 */
export function serveInContainer(mode: string, stdio: () => Duplex, serve: Serve): void {
  const { env } = process;
  Object.assign(env, { HOME, USER: 'root', LOGNAME: 'root', SHELL: '/bin/bash', LANG: env.LANG ?? 'C.UTF-8' });
  env.PATH = `${HOME}/.local/bin:${env.PATH ?? '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin'}`;
  if (mode === 'attach') attach(stdio(), serve);
  else if (mode === 'join') join(stdio(), Date.now() + PATIENCE_MS);
  else listen(serve);
}
