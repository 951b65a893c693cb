import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { joinStreams } from '../wire/join-streams.js';
import { GUEST_LIBRARIES } from '../wire/protocol.js';
import { serveInContainer } from './listen.js';
import { serveConnection } from './serve.js';
import { surviveWorkloads } from './survive.js';

surviveWorkloads();
if (process.env.LD_LIBRARY_PATH === GUEST_LIBRARIES) delete process.env.LD_LIBRARY_PATH;
const stdio = (): Duplex => joinStreams(new Socket({ fd: 0, writable: false }), new Socket({ fd: 1, readable: false }));
const mode = process.argv[2];
if (mode) serveInContainer(mode, stdio, serveConnection);
else void serveConnection(stdio()).then(() => process.exit(0));
