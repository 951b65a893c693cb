import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { openBox } from '../support/box.js';
import { tempFolder } from '../support/folders.js';

const configuration = (name) => JSON.parse(readFileSync(`examples/agents/${name}`, 'utf8')).mcpServers.warmbox;
const dataDir = tempFolder();
let server;
let key;

async function saveApp(box) {
  await box.skills.publish('examples/agents/word-count');
  await box.apps.save({ id: 'writer', skills: ['word-count'], spares: 0 });
}

beforeAll(async () => {
  const box = await openBox({ dataDir });
  await saveApp(box);
  await box.close();
  server = await serve({ dataDir: tempFolder(), port: 0, log: false });
  await saveApp(server.box);
  ({ key } = await server.box.keys.create({ app: 'writer' }));
});

afterAll(() => server.close());

function stdio(env, ...more) {
  const args = [resolve('dist/cli.cjs'), ...configuration('mcp-stdio.json').args, ...more];
  return new StdioClientTransport({ command: process.execPath, args, env });
}

function http(query = '') {
  const { url, headers } = configuration('mcp-http.json');
  const requestInit = { headers: { Authorization: headers.Authorization.replace('YOUR_KEY', key) } };
  return new StreamableHTTPClientTransport(new URL(new URL(url).pathname + query, server.url), { requestInit });
}

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name: `sandbox_${name}`, arguments: input });
    return isError ? { error: content[0].text } : content[0].text;
  };
  return { client, call };
}

test.each([
  ['stdio', () => stdio({ WARMBOX_DATA_DIR: dataDir })],
  ['stdio to a server', () => stdio({ WARMBOX_DATA_DIR: tempFolder(), WARMBOX_API_KEY: key }, '--url', server.url)],
  ['Streamable HTTP', () => http()],
])('the official client finds a skill and runs it over %s', async (_, transport) => {
  const { client, call } = await connect(transport());
  expect(await call('write_file', { path: 'note.txt', content: 'one two\r\n' })).toContain('Wrote 9 bytes');
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name.replace('sandbox_', '')).join(' ')).toBe(
    'shell read_file write_file edit_file grep find ls get_file_url',
  );
  const [, path] = tools[0].description.match(/<location>(.*)<\/location>/);
  expect(await call('read_file', { path })).toContain('Run `word-count FILE`');
  await call('edit_file', { entries: [{ path: 'note.txt', oldContent: 'two', newContent: 'two three' }] });
  expect(await call('shell', { command: 'word-count note.txt' })).toBe('3 words\n');
  expect(await call('grep', { pattern: 'three', glob: '*.txt' })).toBe('note.txt:1:one two three\n');
  expect(await call('read_file', {})).toEqual({ error: expect.stringContaining('path') });
});

test('a link from the tool downloads the file with no key', async () => {
  const { call } = await connect(http());
  await call('write_file', { path: 'out/報告 1.txt', content: 'done' });
  const [url] = (await call('get_file_url', { paths: ['out/報告 1.txt'] })).match(/http\S+$/);
  expect(await (await fetch(url)).text()).toBe('done');
  expect(await call('get_file_url', { paths: ['absent'] })).toEqual({ error: expect.stringContaining('not exist') });
});

test('each session has its own chat, unless one is named', async () => {
  const outputs = [];
  for (const query of ['', '', '?chat=kept', '?chat=kept']) {
    const { call } = await connect(http(query));
    outputs.push(await call('shell', { command: 'echo >> visits; wc -l < visits' }));
  }
  expect(outputs).toEqual(['1\n', '1\n', '1\n', '2\n']);
});
