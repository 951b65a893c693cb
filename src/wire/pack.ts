/**
 * A pack is a tree of files as one stream: `[u32 BE header length][JSON header][size bytes]`, repeated, and
 * ended by a zero length, so that a cut pack is noticed. Parent folders may be implicit.
 */
export type PackEntry = {
  path: string;
  type: 'file' | 'directory' | 'link';
  mode: number;
  size: number;
  target?: string;
  modifiedAt?: number;
  /** In an archive: setup made it, and it goes back only into a folder that the next setup does not make. */
  isSetups?: boolean;
};

/** `data` gets views of the input's chunks, not copies. */
export type PackSink = { entry(entry: PackEntry): void; data(chunk: Uint8Array): void; endEntry(): void };

const LENGTH_BYTES = 4;
// Room for a path and a link target of 4,096 bytes each, with every byte escaped.
const MAX_HEADER_BYTES = 64 * 1024;

export const PACK_END: Buffer = Buffer.alloc(LENGTH_BYTES);

export function packHeader(entry: PackEntry): Buffer {
  const { path, type, mode, size, target, modifiedAt, isSetups } = entry;
  const json = JSON.stringify({ path, type, mode, size, target, modifiedAt, isSetups });
  const length = Buffer.byteLength(json);
  const header = Buffer.allocUnsafe(LENGTH_BYTES + length);
  header.writeUInt32BE(length);
  header.write(json, LENGTH_BYTES);
  return header;
}

function damaged(cause: string): Error {
  return new Error(`The pack is damaged: ${cause}.`);
}

function isCount(value: unknown): value is number {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0;
}

const unsafePath = /\0|(?:^|\/)\.{0,2}(?:\/|$)/;

function parseHeader(json: string): PackEntry {
  let fields: Partial<Record<keyof PackEntry, unknown>>;
  try {
    fields = { ...JSON.parse(json) };
  } catch {
    throw damaged('a header is not JSON');
  }
  const { path, type, mode, size, target, modifiedAt } = fields;
  if (typeof path !== 'string' || unsafePath.test(path)) throw damaged('a path is not a plain relative one');
  if (type !== 'file' && type !== 'directory' && type !== 'link') throw damaged(`${path} has an unknown type`);
  if (!isCount(mode) || !isCount(size)) throw damaged(`${path} has no mode or size`);
  const entry: PackEntry = { path, type, mode, size };
  if (typeof target === 'string') entry.target = target;
  else if (type === 'link') throw damaged(`the link ${path} has no target`);
  if (typeof modifiedAt === 'number') entry.modifiedAt = modifiedAt;
  if (fields.isSetups === true) entry.isSetups = true;
  return entry;
}

/** Reads a pack that is pushed to it in chunks of any size. `end` throws if the pack was cut. */
export function createPackReader(sink: PackSink): { push(chunk: Uint8Array): void; end(): void } {
  let unfinishedHeader: Buffer | undefined;
  let bodyLeft = 0;
  let ended = false;

  function push(chunk: Uint8Array): void {
    const bytes = unfinishedHeader
      ? Buffer.concat([unfinishedHeader, chunk])
      : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    unfinishedHeader = undefined;
    let at = 0;
    while (at < bytes.length) {
      if (ended) throw damaged('it goes on after its end');
      if (bodyLeft > 0) {
        const piece = bytes.subarray(at, Math.min(at + bodyLeft, bytes.length));
        at += piece.length;
        bodyLeft -= piece.length;
        sink.data(piece);
        if (bodyLeft === 0) sink.endEntry();
        continue;
      }
      const start = at + LENGTH_BYTES;
      const length = start <= bytes.length ? bytes.readUInt32BE(at) : 0;
      if (length > MAX_HEADER_BYTES) throw damaged('a header is too long');
      if (start + length > bytes.length) {
        unfinishedHeader = Buffer.from(bytes.subarray(at));
        return;
      }
      at = start + length;
      if (length === 0) {
        ended = true;
        continue;
      }
      const entry = parseHeader(bytes.toString('utf8', start, at));
      bodyLeft = entry.size;
      sink.entry(entry);
      if (bodyLeft === 0) sink.endEntry();
    }
  }

  function end(): void {
    if (!ended) throw damaged('it was cut short');
  }

  return { push, end };
}

/** Every entry's path is relative, with no empty, `.` or `..` part. Link targets are the caller's to judge. */
export async function readPack(chunks: AsyncIterable<Uint8Array>, sink: PackSink): Promise<void> {
  const reader = createPackReader(sink);
  for await (const chunk of chunks) reader.push(chunk);
  reader.end();
}
