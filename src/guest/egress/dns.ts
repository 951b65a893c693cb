const HEADER_BYTES = 12;
const TYPE_A = 1;
const NAME_ERROR = 3;
const TTL_SECONDS = 5;

type Question = { name: string; type: number; end: number };

function readQuestion(query: Buffer): Question | undefined {
  if (query.length < HEADER_BYTES || query.readUInt8(2) & 0xf8 || query.readUInt16BE(4) !== 1) return undefined;
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query[at]; length !== 0; length = query[at]) {
    if (length === undefined || length > 63) return undefined;
    labels.push(query.toString('latin1', at + 1, at + 1 + length));
    at += length + 1;
  }
  if (at + 5 > query.length) return undefined;
  return { name: labels.join('.').toLowerCase(), type: query.readUInt16BE(at + 1), end: at + 5 };
}

/** The reply to a DNS query, or undefined for a packet that is none. A name has one IPv4 address and no other record. */
export async function answerQuery(
  query: Buffer,
  addressOf: (name: string) => Promise<string | undefined>,
): Promise<Buffer | undefined> {
  const question = readQuestion(query);
  if (question === undefined) return undefined;
  const address = question.name.endsWith('.in-addr.arpa') ? undefined : await addressOf(question.name);
  const reply = Buffer.from(query.subarray(0, question.end)).fill(0, 6, HEADER_BYTES);
  // A response, recursion desired as asked, recursion available.
  reply.writeUInt16BE(0x8080 | (query.readUInt16BE(2) & 0x0100) | (address ? 0 : NAME_ERROR), 2);
  if (address === undefined || question.type !== TYPE_A) return reply;
  reply.writeUInt16BE(1, 6);
  const record = [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, TTL_SECONDS, 0, 4, ...address.split('.').map(Number)];
  return Buffer.concat([reply, Buffer.from(record)]);
}

export function serveDns(addressOf: (name: string) => Promise<string | undefined>): void {
  const socket = process.getBuiltinModule('node:dgram').createSocket({
    type: 'udp4',
    // Only addresses are given, and the default would load the resolver to learn that.
    lookup: (address, _options, done) => done(null, address, 4),
  });
  socket.on('message', async (query, from) => {
    const reply = await answerQuery(query, addressOf);
    if (reply) socket.send(reply, from.port, from.address);
  });
  // Where port 53 cannot be had, the proxy still works.
  socket.on('error', () => {});
  socket.bind({ port: 53, address: '127.0.0.1', exclusive: true }).unref();
}
