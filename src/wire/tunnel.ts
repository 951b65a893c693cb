import { Duplex } from 'node:stream';
import type { Channel } from './channel.js';
import type { Call } from './connection.js';

/** Serves a call by joining it to an open socket. Resolves when the socket has closed. */
export function serveTunnel(channel: Channel, socket: Duplex): Promise<null> {
  return new Promise((resolve, reject) => {
    socket.allowHalfOpen = true;
    socket.on('error', reject);
    socket.on('close', () => resolve(null));
    if (socket.destroyed) resolve(null);
    socket.on('data', (data: Buffer) => {
      socket.pause();
      void channel.write(data).then(() => socket.resume());
    });
    socket.on('end', () => channel.end());
    channel.onStop(() => socket.destroy());
    channel.note('open');
    socket.resume();
    channel.inbox
      .read((data) => new Promise((written) => socket.write(data, written)))
      .then(
        () => socket.end(),
        () => socket.destroy(),
      );
  });
}

/** The caller's end of `serveTunnel`. Rejects if the other side could not open its socket. */
export function openTunnel({ channel, answer, cancel }: Call): Promise<Duplex> {
  let wanted: (() => void) | undefined;
  const stream = new Duplex({
    read: () => wanted?.(),
    write: (data: Buffer, _encoding, done) => void channel.write(data).then(() => done()),
    final(done) {
      channel.end();
      done();
    },
    destroy(error, done) {
      cancel();
      done(error);
    },
  });
  const deliver = (data: Buffer): Promise<void> | undefined => {
    const more = new Promise<void>((resolve) => {
      wanted = resolve;
    });
    return stream.push(data) ? undefined : more;
  };

  return new Promise((resolve, reject) => {
    answer.then(() => reject(new Error('The connection closed before it was open.')), reject);
    channel.onNote = () => {
      channel.onNote = undefined;
      // A reset may arrive before the caller has had its turn to listen.
      stream.on('error', () => {});
      resolve(stream);
      channel.inbox
        .read(deliver)
        .then(() => {
          stream.push(null);
          return answer;
        })
        .catch((error: Error) => stream.destroy(error));
    };
  });
}
