/** A frame is a u32 payload length, a u8 type and a u32 channel, all big-endian, then the payload. */
export const HEADER_BYTES = 9;

export const Frame = {
  open: 1,
  stdout: 2,
  stderr: 3,
  end: 4,
  note: 5,
  credit: 6,
  cancel: 7,
  result: 8,
  error: 9,
} as const;

export const MAX_DATA_BYTES = 256 * 1024;
/** Room for the largest state.json with every character escaped. */
export const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;

/** The other side broke the protocol, so nothing more that it sends can be understood. */
export class ProtocolError extends Error {}

export const isData = (type: number): boolean => type === Frame.stdout || type === Frame.stderr;

/** A header for `length` bytes of payload, followed by `room` bytes for the caller to fill. */
export function frameHeader(type: number, channel: number, length: number, room = 0): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + room);
  frame.writeUInt32BE(length, 0);
  frame[4] = type;
  frame.writeUInt32BE(channel, 5);
  return frame;
}

export function textFrame(type: number, channel: number, text: string): Buffer {
  const length = Buffer.byteLength(text);
  const frame = frameHeader(type, channel, length, length);
  frame.write(text, HEADER_BYTES);
  return frame;
}

export type FrameSink = {
  message(type: number, channel: number, text: string): void;
  /** Data is passed on in the pieces in which it arrives, so that it is never copied to be joined. */
  data(type: number, channel: number, piece: Buffer, startsFrame: boolean): void;
};

/** Returns the function to feed with a stream's chunks. It throws `ProtocolError` at a bad header. */
export function frameReader(sink: FrameSink): (chunk: Buffer) => void {
  const header = Buffer.alloc(HEADER_BYTES);
  let headerBytes = 0;
  let type = 0;
  let channel = 0;
  let length = 0;
  let received = 0;
  let message: Buffer | undefined;

  function readHeader(): void {
    length = header.readUInt32BE(0);
    type = header.readUInt8(4);
    channel = header.readUInt32BE(5);
    received = 0;
    if (type < Frame.open || type > Frame.error) throw new ProtocolError(`a frame of unknown type ${type}`);
    if (isData(type) ? length === 0 || length > MAX_DATA_BYTES : length > MAX_MESSAGE_BYTES) {
      throw new ProtocolError(`a frame of ${length} bytes`);
    }
  }

  function readPayload(piece: Buffer): void {
    const offset = received;
    received += piece.length;
    if (received === length) headerBytes = 0;
    if (isData(type)) {
      if (piece.length > 0) sink.data(type, channel, piece, offset === 0);
    } else if (piece.length === length) {
      message = undefined;
      sink.message(type, channel, piece.toString());
    } else {
      message ??= Buffer.allocUnsafe(length);
      piece.copy(message, offset);
      if (received < length) return;
      const text = message.toString();
      message = undefined;
      sink.message(type, channel, text);
    }
  }

  return (chunk) => {
    let at = 0;
    while (at < chunk.length) {
      if (headerBytes < HEADER_BYTES) {
        while (headerBytes < HEADER_BYTES && at < chunk.length) header[headerBytes++] = chunk[at++] ?? 0;
        if (headerBytes < HEADER_BYTES) return;
        readHeader();
      }
      const piece = chunk.subarray(at, at + length - received);
      at += piece.length;
      readPayload(piece);
    }
  };
}
