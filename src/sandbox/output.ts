const EMPTY: Buffer = Buffer.alloc(0);
const MASK = Buffer.from('***');

const continuesCharacter = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Where `data` would end without its last UTF-8 character, if that is incomplete. */
function wholeCharactersEnd(data: Buffer): number {
  for (let back = 1; back <= 3 && back <= data.length; back++) {
    const byte = data[data.length - back] ?? 0;
    if (continuesCharacter(byte)) continue;
    const length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    return length > back ? data.length - back : data.length;
  }
  return data.length;
}

/** Where the longest end of `data` starts that more data could turn into `secret`. */
function partialStart(data: Buffer, secret: Buffer): number {
  const first = secret[0] ?? 0;
  let at = data.indexOf(first, Math.max(0, data.length - secret.length + 1));
  while (at !== -1 && data.compare(secret, 0, data.length - at, at) !== 0) at = data.indexOf(first, at + 1);
  return at === -1 ? data.length : at;
}

/** The ranges of secrets that start before `end`, in order. */
function findSecrets(data: Buffer, secrets: Buffer[], end: number): [number, number][] {
  const ranges: [number, number][] = [];
  for (const secret of secrets) {
    for (let at = data.indexOf(secret); at !== -1 && at < end; at = data.indexOf(secret, at + 1)) {
      ranges.push([at, at + secret.length]);
    }
  }
  return ranges.sort((a, b) => a[0] - b[0]);
}

export type Masker = { push(chunk: Buffer): Buffer; flush(): Buffer };

/**
 * Replaces secrets by `***` across chunk borders; secrets that overlap become one mask. It holds back only what may
 * yet become a secret or a whole UTF-8 character.
 */
export function maskSecrets(secrets: string[]): Masker {
  // A terminal, and some tools, print a secret of several lines with CRLF.
  const forms = new Set(secrets.flatMap((secret) => [secret, secret.replace(/\r?\n/g, '\r\n')]));
  const needles = [...forms].filter((form) => form !== '').map((form) => Buffer.from(form));
  let held = EMPTY;
  /** How many of the held bytes a mask that has gone out stands for. */
  let masked = 0;

  function release(data: Buffer, end: number): Buffer {
    held = end === data.length ? EMPTY : Buffer.from(data.subarray(end));
    const parts: Buffer[] = [];
    let at = masked;
    for (const [start, stop] of findSecrets(data, needles, end)) {
      if (start >= at) parts.push(data.subarray(at, start), MASK);
      at = Math.max(at, stop);
    }
    masked = Math.max(0, at - end);
    const rest = data.subarray(at, end);
    return parts.length === 0 ? rest : Buffer.concat([...parts, rest]);
  }

  return {
    push(chunk) {
      const data = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
      let end = wholeCharactersEnd(data);
      for (const needle of needles) end = Math.min(end, partialStart(data, needle));
      return release(data, end);
    },
    flush: () => release(held, held.length),
  };
}

export type Tail = { push(chunk: Buffer): void; text(): string; readonly truncated: boolean };

/** Keeps the last `maxBytes` of a stream in a ring, which grows only as far as it is needed. */
export function keepTail(maxBytes: number): Tail {
  let ring = EMPTY;
  let total = 0;
  return {
    push(chunk) {
      const needed = Math.min(total + chunk.length, maxBytes);
      if (needed > ring.length) ring = Buffer.concat([ring], Math.min(needed * 2, maxBytes));
      const kept = chunk.subarray(Math.max(0, chunk.length - maxBytes));
      total += chunk.length;
      if (kept.length === 0) return;
      const copied = kept.copy(ring, (total - kept.length) % maxBytes);
      kept.copy(ring, 0, copied);
    },
    text() {
      if (total <= maxBytes) return ring.toString('utf8', 0, total);
      const oldest = total % maxBytes || 0;
      const data = Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]);
      let start = 0;
      while (start < 3 && continuesCharacter(data[start])) start++;
      return data.toString('utf8', start);
    },
    get truncated() {
      return total > maxBytes;
    },
  };
}
