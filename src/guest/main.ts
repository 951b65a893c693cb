import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { joinStreams } from '../wire/join-streams.js';
import { FIRST_SPAWNER } from '../wire/spawner.js';
import { serveInContainer } from './listen.js';
import { adoptSpawner } from './processes/spawner.js';
import { serveConnection } from './serve.js';
import { surviveWorkloads } from './survive.js';

surviveWorkloads();
const stdio = (): Duplex => joinStreams(new Socket({ fd: 0, writable: false }), new Socket({ fd: 1, readable: false }));
const [mode = '', spawnerPid] = process.argv.slice(2);
if (mode === FIRST_SPAWNER.mode) {
  adoptSpawner(Number(spawnerPid));
  void serveConnection(stdio()).then(() => process.exit(0));
} else serveInContainer(mode, stdio, serveConnection);
