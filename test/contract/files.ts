import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { codeOf, failureOf, newChat } from './context.js';

export function fileContract(context) {
  let chat;
  beforeAll(async () => {
    chat = await newChat(context.box);
  });

  test.each(['plain', 'a b/c+d&e=f?g#h', '100%25', '日本語/🙂', 'x/../y', 'line\nbreak', '"q"', '/tmp/absolute'])(
    'the path %j is written, read and removed',
    async (path) => {
      expect(await chat.files.write(path, `\uFEFF${path}\r\n`)).toBeUndefined();
      expect(await chat.files.readText(path)).toBe(`\uFEFF${path}\r\n`);
      await chat.files.remove(path);
      expect(await codeOf(() => chat.files.read(path))).toBe('NOT_FOUND');
    },
  );

  test("a caller's stream that fails before it is read fails the call, and not the process", async () => {
    const asleep = await newChat(context.box);
    const missing = () => createReadStream(join(tempFolder(), 'missing'));
    await expect(asleep.files.write('file', missing())).rejects.toThrow('ENOENT');
    await asleep.sleep();
    await expect(asleep.prepare({ files: [{ name: 'file', data: missing() }] })).rejects.toThrow('ENOENT');
  });

  test('large and empty files stream both ways', async () => {
    const data = randomBytes(10_000_000);
    await chat.files.write('large', new Blob([data]).stream());
    expect((await buffer(await chat.files.stream('large'))).equals(data)).toBe(true);
    await (await chat.files.stream('large')).cancel();
    await chat.files.write('large', '');
    expect(await chat.files.read('large')).toHaveLength(0);
  });

  test('a write that breaks or is cancelled leaves the old file', async () => {
    await chat.files.write('whole', 'old');
    async function* until(end) {
      yield Buffer.alloc(300_000);
      await end();
    }
    const broken = until(() => Promise.reject(new Error('The tape ran out')));
    expect((await failureOf(() => chat.files.write('whole', broken))).message).toContain('The tape ran out');
    const stop = new AbortController();
    const stalled = until(() => new Promise(() => stop.abort()));
    expect(await codeOf(() => chat.files.write('whole', stalled, { signal: stop.signal }))).toBe('CANCELLED');
    expect(await chat.files.readText('whole')).toBe('old');
  });

  test('a folder is listed, in depth or by time', async () => {
    await chat.exec('mkdir -p out/deep; printf 123 > out/deep/new; touch -d 2001-01-01 out/old out/deep');
    const paths = async (options) => (await chat.files.list('out', options)).map((entry) => entry.path).sort();
    expect(await paths()).toEqual(['out/deep', 'out/old']);
    expect(await paths({ recursive: true })).toEqual(['out/deep', 'out/deep/new', 'out/old']);
    expect(await chat.files.list('out', { recursive: true, modifiedSince: new Date('2002-01-01') })).toEqual([
      { name: 'new', path: 'out/deep/new', type: 'file', size: 3, modifiedAt: expect.any(Number) },
    ]);
    expect(await chat.files.list()).toContainEqual(expect.objectContaining({ name: 'out', type: 'directory' }));
  });

  test('a signed link gives the file with no key, even once the chat sleeps', async () => {
    await chat.files.write('out/报告 1.txt', 'linked');
    const url = await chat.files.url('out/报告 1.txt', { expiresInSeconds: 600 });
    await chat.sleep();
    expect(await (await fetch(url)).text()).toBe('linked');
  });
}
