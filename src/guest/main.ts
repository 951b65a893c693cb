import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { joinStreams } from '../wire/join-streams.js';
import { serveInContainer } from './listen.js';
import { serveConnection } from './serve.js';
import { surviveWorkloads } from './survive.js';

surviveWorkloads();
const stdio = (): Duplex => joinStreams(new Socket({ fd: 0, writable: false }), new Socket({ fd: 1, readable: false }));
const mode = process.argv[2];
if (mode) serveInContainer(mode, stdio, serveConnection);
else void serveConnection(stdio()).then(() => process.exit(0));
