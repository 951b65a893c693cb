import { createServer } from 'node:http';
import { listening } from '../network/servers.js';

/** Holds a script at a known point: `wait` is a command that ends once the test has called `open`. */
export async function createGate() {
  let open;
  let reach;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (reach = resolve));
  const port = await listening(
    createServer((_request, response) => {
      reach();
      opened.then(() => response.end());
    }),
  );
  const url = `http://127.0.0.1:${port}`;
  return { open, reached, url, wait: `curl -fsS ${url}`, network: { allow: [`127.0.0.1:${port}`] } };
}
