import { once } from 'node:events';
import { type ClientRequest, createServer, request as httpRequest, type OutgoingHttpHeaders } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { unescape as percentDecode } from 'node:querystring';
import { type Duplex, duplexPair } from 'node:stream';
import { codeOf } from '../api/errors.js';
import { endToEndHeaders, relay } from '../guest/egress/relay.js';
import { hostAndPort, portOfUrl } from './addresses.js';

function ask(proxy: URL, options: RequestOptions, headers: OutgoingHttpHeaders): ClientRequest {
  const hostname = proxy.hostname.replace(/^\[|\]$/g, '');
  const credentials = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString('base64');
  return (proxy.protocol === 'https:' ? httpsRequest : httpRequest)({
    ...options,
    hostname,
    port: portOfUrl(proxy),
    // Else the proxy's certificate is checked against the Host header, which names the destination.
    servername: /^[\d.]+$|:/.test(hostname) ? '' : hostname,
    agent: false,
    headers: { ...headers, ...(proxy.username && { 'proxy-authorization': `Basic ${credentials}` }) },
  });
}

async function tunnel(proxy: URL, target: string, signal: AbortSignal): Promise<Duplex> {
  const request = ask(proxy, { method: 'CONNECT', path: target, signal }, { host: target }).end();
  const [response, socket, head] = await once(request, 'connect').catch((error: unknown) => {
    throw new Error(`the host's proxy did not answer (${codeOf(error)})`, { cause: error });
  });
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the host's proxy answered ${response.statusCode}`);
  }
  socket.allowHalfOpen = true;
  socket.unshift(head);
  return socket;
}

/** Most proxies tunnel to port 443 only. Each request is pinned to `target`, whatever host it names itself. */
function plainHttp(proxy: URL, target: string): Duplex {
  const [near, far] = duplexPair();
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    // TRACE would echo the proxy's password from a proxy that passes it on.
    if (!request.url?.startsWith('/') || request.method === 'TRACE') return void response.writeHead(400).end();
    const options = { method: request.method, path: `http://${target}${request.url}` };
    relay(request, response, () => ask(proxy, options, { ...endToEndHeaders(request), host: target }));
  });
  near.once('close', () => far.destroy());
  far.once('close', () => near.push(null));
  server.emit('connection', far);
  return near;
}

export async function dialThroughProxy(proxy: URL, host: string, port: number, signal: AbortSignal): Promise<Duplex> {
  return port === 80 ? plainHttp(proxy, hostAndPort(host)) : tunnel(proxy, hostAndPort(host, port), signal);
}
