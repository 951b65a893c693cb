import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { startServer } from '../server/start-server.js';

const { outputFiles } = await build({
  entryPoints: ['src/client/index.ts'],
  bundle: true,
  minify: true,
  write: false,
  platform: 'browser',
  globalName: 'client',
});
const script = outputFiles[0].text;

const site = createServer((_, response) => {
  response.writeHead(200, { 'content-type': 'text/html' }).end(`<script>${script}</script>`);
});
await once(site.listen(0, '127.0.0.1'), 'listening');
const siteUrl = `http://127.0.0.1:${site.address().port}`;
const { url, key, box, signInUrl } = await startServer({ allowedOrigins: [siteUrl] });
await box.apps.save({ id: 'app', startupScript: 'echo set up' });
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
const page = await browser.newPage();

afterAll(async () => {
  await browser.close();
  site.close();
});

test('the bundle is small', () => {
  expect(gzipSync(script).length).toBeLessThan(10_000);
});

test("another site's page takes a turn, moves files and opens a terminal, with a key", async () => {
  await page.goto(siteUrl);
  const seen = await page.evaluate(
    async (options) => {
      const chat = (await client.Warmbox.connect(options)).chat('app', '..');
      const [events, output] = [[], []];
      const files = [{ name: 'a.txt', data: new Blob(['日本']) }];
      await chat.prepare({ files, onEvent: (event) => events.push(event.type) });
      await chat.files.write('b', new Uint8Array([0, 255]));
      await chat.exec('cat user_files/a.txt -', { stdin: '語', onOutput: ({ text }) => output.push(text) });
      const terminal = await chat.terminal();
      await terminal.write('echo $((6*7))x; exit 3\n');
      let screen = '';
      for await (const chunk of terminal.output) screen += new TextDecoder().decode(chunk);
      const missing = await chat.files
        .read('nope')
        .catch((error) => error instanceof client.WarmboxError && error.code);
      const bytes = [...(await chat.files.read('b'))];
      return { events, output: output.join(''), screen, exitCode: await terminal.exited, missing, bytes };
    },
    { url, apiKey: key },
  );
  expect(seen).toEqual({
    events: expect.arrayContaining(['step-start', 'step-end']),
    output: '日本語',
    screen: expect.stringContaining('42x'),
    exitCode: 3,
    missing: 'NOT_FOUND',
    bytes: [0, 255],
  });
});

test("a signed-in browser's cookie is of no use to a page on another port", async () => {
  await page.goto(signInUrl);
  expect(await page.evaluate(async () => (await fetch('/v1/apps')).status)).toBe(200);
  await page.goto(siteUrl);
  const terminal = await page.evaluate(async (url) => {
    await fetch(`${url}/v1/apps`, { method: 'POST', mode: 'no-cors', credentials: 'include', body: '{"id":"forged"}' });
    const chat = (await client.Warmbox.connect({ url })).chat('app', 'chat');
    return chat.terminal().catch((error) => error.code);
  }, url);
  expect(terminal).toBe('UNAUTHORIZED');
  expect((await box.apps.list()).map((app) => app.id)).toEqual(['app']);
});
