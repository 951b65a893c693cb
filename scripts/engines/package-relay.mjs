// package-relay.mjs FOLDER ADDRESS URL...  Lets builds in a jail reach the hosts of these URLs, and nothing else.
// The jail's name server, at ADDRESS, gives each host one of the addresses after that. Their sockets are opened in the
// jail and served from outside it, so the machine's network gets no link, route or rule.
import { fork } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { fileURLToPath } from 'node:url';

const [folder, address, ...urls] = process.argv.slice(2);
const sources = urls.map((url) => new URL(url));
const portOf = ({ port, protocol }) => Number(port) || (protocol === 'https:' ? 443 : 80);

function addressOf(host) {
  const index = sources.findIndex(({ hostname }) => hostname === host);
  return index < 0 ? undefined : address.replace(/\d+$/, (last) => Number(last) + 1 + index);
}

function answer(query) {
  const labels = [];
  let at = 12;
  for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  const found = addressOf(labels.join('.').toLowerCase());
  const hasRecord = found !== undefined && query[at + 2] === 1;
  const header = [query[0], query[1], 0x81, found ? 0x80 : 0x83, 0, 1, 0, Number(hasRecord), 0, 0, 0, 0];
  const record = hasRecord ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, ...found.split('.').map(Number)] : [];
  return Buffer.from([...header, ...query.subarray(12, at + 5), ...record]);
}

async function inside() {
  process.on('disconnect', () => process.exit());
  const names = createSocket('udp4').bind(53, address);
  names.on('message', (query, from) => names.send(answer(query), from.port, from.address));
  for (const [index, source] of sources.entries()) {
    const server = createServer({ pauseOnConnect: true }, (socket) => process.send(index, socket));
    await once(server.listen(portOf(source), addressOf(source.hostname)), 'listening');
  }
}

function outside() {
  const execPath = fileURLToPath(new URL('jail.sh', import.meta.url));
  const child = fork(process.argv[1], process.argv.slice(2), {
    execPath,
    execArgv: ['enter', folder, process.execPath],
  });
  child.on('message', (index, socket) => {
    if (socket) pipeline(socket, connect(portOf(sources[index]), sources[index].hostname), socket, () => {});
  });
}

if (process.send) await inside();
else outside();
