function webStream(chunks: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
}

/** A Request whose body is streamed. `path` cannot change its host. */
export function webRequest(path: string, init: RequestInit, body?: AsyncIterable<Uint8Array>): Request {
  const streaming = { ...init, body: body && webStream(body), duplex: 'half' };
  return new Request(`http://localhost${path.startsWith('/') ? '' : '/'}${path}`, streaming);
}
