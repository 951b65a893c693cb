import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { cleanEnv, cliPath, start } from '../cli/run-cli.js';
import { chatWith, output, publish, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';

test('on a full disk calls fail clearly, all that was stored stays whole, and a command can make room', async () => {
  const dataDir = tempFolder();
  const script =
    'mount -t tmpfs -o size=16m none "$1" && exec "$2" "$3" serve --json --port 0 --spares 0 --data-dir "$1"';
  const namespaces = process.getuid() === 0 ? ['--mount'] : ['--mount', '--map-current-user', '--keep-caps'];
  const server = start('unshare', [...namespaces, 'sh', '-c', script, '-', dataDir, process.execPath, cliPath], {
    env: cleanEnv(),
  });
  await server.printed('firstKey');
  const { url, firstKey } = JSON.parse(server.text('stdout'));
  const box = await Warmbox.connect({ url, apiKey: firstKey });
  onTestFinished(() => box.close());

  const other = await chatWith(box, { entrypoints: { kept: 'true' } });
  await other.files.write('file', 'whole');
  const greedy = box.chat(other.app, 'greedy');
  const stored = () => Promise.all([box.skills.versions('kept'), box.apps.list(), other.files.readText('file')]);
  const before = await stored();

  const fill = () => greedy.exec('cat /dev/zero >> big');
  expect((await fill()).stderr).toContain('No space left on device');
  const large = randomBytes(3_000_000);
  await expect(publish(box, 'kept', 'echo new', { large })).rejects.toMatchObject({ code: 'DISK_FULL' });
  await fill();
  await expect(other.files.write('file', large)).rejects.toMatchObject({ code: 'DISK_FULL' });
  await fill();
  await expect(box.chat(other.app, 'new').files.write('file', large)).rejects.toMatchObject({ code: 'DISK_FULL' });
  // Long enough for the owner to have to renew its lease with no room to.
  await new Promise((resolve) => setTimeout(resolve, 7000));
  expect(await stored()).toEqual(before);

  await output(greedy, 'rm big');
  await publish(box, 'kept', 'echo new', { large });
  expect(statuses(await other.prepare())).toEqual(['ran']);
});
