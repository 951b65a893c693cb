import { Duplex, PassThrough, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { Exec } from '@kubernetes/client-node';
import { messageOf } from '../../../api/errors.js';
import { type Cluster, REQUEST_MS, unavailable } from './cluster.js';
import { SANDBOX_CONTAINER } from './manifests.js';

const STDIN_CHANNEL = Buffer.of(0);
/** Load balancers in front of an API server drop a connection that is silent for a minute. */
const PING_EVERY_MS = 25_000;

export type ExecStream = {
  /** The command's stdin and stdout. It does not end by itself: the caller knows why it should. */
  stream: Duplex;
  closed: Promise<void>;
};

/** Runs a command in a sandbox's container. Unlike the client's own plumbing, this holds senders back. */
export async function execStream({ config, namespace }: Cluster, pod: string, command: string[]): Promise<ExecStream> {
  const send = (chunks: Buffer[], done: () => void): void =>
    socket.send(Buffer.concat([STDIN_CHANNEL, ...chunks]), () => done());
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _encoding, done) => send([chunk], done),
    writev: (chunks, done) =>
      send(
        chunks.map(({ chunk }) => chunk),
        done,
      ),
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  }).on('error', () => {});
  const stdout = new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (!stream.push(chunk)) void opening.then((opened) => stream.readableLength > 0 && opened.pause());
      done();
    },
  }).on('error', () => {});

  const exec = new Exec(config);
  const opening = exec.exec(namespace, pod, SANDBOX_CONTAINER, command, stdout, null, new PassThrough(), false);
  const overdue = delay(REQUEST_MS, undefined, { ref: false }).then(() => Promise.reject(new Error('no answer')));
  const socket = await Promise.race([opening, overdue]).catch((error: unknown) => {
    opening.then((late) => late.terminate()).catch(() => {});
    // The client rejects with the socket's event, not with its error.
    const cause = typeof error === 'object' && error && 'error' in error ? error.error : error;
    throw unavailable(`The pod ${pod} cannot be entered (${messageOf(cause)}). Run "warmbox doctor".`, cause);
  });
  const pings = setInterval(() => socket.ping(), PING_EVERY_MS).unref();
  const closed = new Promise<void>((resolve) => socket.once('close', () => resolve()));
  return { stream, closed: closed.finally(() => clearInterval(pings)) };
}
