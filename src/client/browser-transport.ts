import { WarmboxError } from '../api/errors.js';
import { KEY_PROTOCOL_PREFIX, TERMINAL_PROTOCOL } from '../api/operations/wire.js';
import type { ConnectOptions } from '../api/warmbox.js';
import type { Body, Transport } from './transport.js';

const MAX_UNSENT_BYTES = 1024 * 1024;

export function browserTransport({ url, apiKey }: ConnectOptions): Transport {
  const closed = new AbortController();
  return {
    url,
    async request({ method, path, headers, body, signal }) {
      if (apiKey) headers.authorization = `Bearer ${apiKey}`;
      const response = await fetch(url + path, {
        method,
        headers,
        body: await whole(body),
        signal: signal ? AbortSignal.any([signal, closed.signal]) : closed.signal,
      });
      let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
      return {
        status: response.status,
        header: (name) => response.headers.get(name) ?? undefined,
        text: () => response.text(),
        async read() {
          reader ??= response.body?.getReader();
          return (await reader?.read())?.value;
        },
        cancel: () => void (reader ?? response.body)?.cancel().catch(() => {}),
      };
    },

    async openSocket(path, listener) {
      const protocols = apiKey ? [TERMINAL_PROTOCOL, KEY_PROTOCOL_PREFIX + apiKey] : [TERMINAL_PROTOCOL];
      const socket = new WebSocket(url.replace(/^http/, 'ws') + path, protocols);
      const close = (): void => socket.close();
      closed.signal.addEventListener('abort', close);
      socket.binaryType = 'arraybuffer';
      socket.onmessage = ({ data }) => listener.message(typeof data === 'string' ? data : new Uint8Array(data));
      socket.onclose = () => {
        closed.signal.removeEventListener('abort', close);
        listener.close();
      };
      return {
        async send(data) {
          if (socket.readyState === socket.OPEN) socket.send(typeof data === 'string' ? data : data.slice());
          // A browser's WebSocket has no event for this.
          while (socket.readyState === socket.OPEN && socket.bufferedAmount > MAX_UNSENT_BYTES) {
            await new Promise((resolve) => setTimeout(resolve, 20));
          }
        },
        setPaused() {},
        close,
      };
    },

    async readSource(source) {
      throw new WarmboxError(
        'INVALID_INPUT',
        `A browser cannot read ${source}. Pass { fileName, data } of an archive.`,
      );
    },

    close: () => closed.abort(),
  };
}

/** Browsers stream a request's body only over HTTP/2. A Blob they read from disk as they send it. */
async function whole(body: Body | undefined): Promise<string | Blob | undefined> {
  if (body === undefined || typeof body === 'string' || body instanceof Blob) return body;
  const pieces: Blob[] = [];
  for await (const chunk of body instanceof Uint8Array ? [body] : body) pieces.push(new Blob([new Uint8Array(chunk)]));
  return new Blob(pieces);
}
