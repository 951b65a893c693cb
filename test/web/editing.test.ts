import { readFileSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import {
  button,
  confirm,
  expectText,
  link,
  openTab,
  patiently,
  startServer,
  textbox,
  typeInTerminal,
} from './console.js';

let server;
let box;
beforeAll(async () => {
  server = await startServer();
  ({ box } = server);
});

const draftFile = async (name, path) => (await box.skills.edit(name)).files.readText(path);

test('unsaved work outlives a change of file, a link, a reload, and an edit in the terminal', async () => {
  await box.skills.publish(skillFolder('notes', { 'a.txt': 'a', 'windows.txt': '\uFEFFone\r\ntwo\r\n' }));
  const page = await openTab(server, '/skills/notes/edit?file=a.txt');
  await textbox(page, 'a.txt').fill('typed');
  await button(page, 'windows.txt').click();
  await textbox(page, 'windows.txt').press('Control+End');
  await page.keyboard.type('three\n');
  await page.getByText('2 unsaved files').waitFor();

  await link(page, 'Apps').click();
  await button(page, 'Keep editing').click();
  const asked = page.waitForEvent('dialog');
  await page.evaluate('setTimeout(() => location.reload())');
  expect((await asked).type()).toBe('beforeunload');
  await (await asked).dismiss();

  await typeInTerminal(page, 'echo shell > a.txt; touch made-here');
  await button(page, 'made-here').waitFor();
  await page.getByRole('button', { name: /^a\.txt/ }).click();
  await expectText(textbox(page, 'a.txt')).toBe('typed');
  await textbox(page, 'a.txt').press('Control+s');
  await page.getByText('a.txt was changed in the sandbox').waitFor();
  expect(await draftFile('notes', 'a.txt')).toBe('shell\n');
  await button(page, 'Overwrite').click();
  await page.getByText('saved', { exact: true }).waitFor();
  expect(await draftFile('notes', 'a.txt')).toBe('typed');
  expect(await draftFile('notes', 'windows.txt')).toBe('\uFEFFone\r\ntwo\r\nthree\r\n');

  await textbox(page, 'a.txt').fill('dropped');
  await link(page, 'Apps').click();
  await button(page, 'Discard and leave').click();
  await page.getByRole('heading', { name: 'Apps' }).waitFor();
  expect(await draftFile('notes', 'a.txt')).toBe('typed');
});

test('a skill starts from a template, gains and loses files, and its draft can be discarded', async () => {
  const page = await openTab(server, '/skills');
  await button(page, 'New skill').click();
  await textbox(page, 'Name').fill('fresh');
  await page.getByRole('radio', { name: /^Node/ }).check();
  await button(page, 'Create and edit').click();
  await expectText(textbox(page, 'SKILL.md')).toContain('name: fresh');

  await button(page, 'New file').click();
  await textbox(page, 'Path').fill('scripts/run.js');
  await button(page, 'Create').click();
  await page.getByText('scripts/run.js exists already').waitFor();
  await textbox(page, 'Path').fill('docs/new.md');
  await button(page, 'Create').click();
  await textbox(page, 'docs/new.md').waitFor();
  expect(await draftFile('fresh', 'docs/new.md')).toBe('');
  await confirm(page, 'Delete file');
  await expect(draftFile('fresh', 'docs/new.md')).rejects.toMatchObject({ code: 'NOT_FOUND' });

  await textbox(page, 'SKILL.md').fill('ruined');
  await button(page, 'Save').click();
  await expect.poll(() => draftFile('fresh', 'SKILL.md'), patiently).toBe('ruined');
  await confirm(page, 'Discard draft');
  await link(page, 'Edit').click();
  await expectText(textbox(page, 'SKILL.md')).toContain('name: fresh');
});

test('versions show their changes, roll back, and export an archive that can be dropped back in', async () => {
  const old = await box.skills.publish(skillFolder('tool', { 'run.py': 'print(1)\n', 'install.sh': 'true' }));
  const latest = await box.skills.publish(skillFolder('tool', { 'run.py': 'print(2)\n', 'install.sh': 'true' }));
  await box.apps.save({ id: 'uses-tool', skills: ['tool'] });
  const page = await openTab(server, '/skills/tool', { refusals: [400, 422] });
  await link(page.getByRole('region', { name: 'Used by' }), 'uses-tool').waitFor();
  await expectText(page.getByLabel('Changes to run.py')).toMatch(/-print\(1\)\s+\+print\(2\)/);

  await confirm(page, 'Roll back');
  expect((await box.skills.get('tool')).versionId).toBe(old.versionId);

  const download = page.waitForEvent('download');
  await button(page.getByLabel(`Version ${latest.versionId.slice(0, 8)}`), 'Export').click();
  const bytes = [...readFileSync(await (await download).path())];
  await link(page.getByRole('navigation'), 'Skills').click();
  const dataTransfer = await page.evaluateHandle((zip) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['no archive'], 'broken.zip'));
    transfer.items.add(new File([new Uint8Array(zip)], 'tool.zip'));
    return transfer;
  }, bytes);
  await page.getByText('Drop a skill here').dispatchEvent('drop', { dataTransfer });
  await expectText(page.getByRole('alert')).toContain('broken.zip');
  await page.getByText('These very files were published before').waitFor();
  await expectText(page.locator('.notice.warning')).toContain('install.sh');
  expect((await box.skills.get('tool')).versionId).toBe(latest.versionId);
});

test('every setting of an app is saved, and secrets that were not touched stay', async () => {
  const pinned = await box.skills.publish(skillFolder('first', { v: '1' }));
  await box.skills.publish(skillFolder('first', { v: '2' }));
  await box.skills.publish(skillFolder('second'));
  const secrets = { KEPT: 'kept-value', GONE: 'gone-value' };
  const { secretNames } = await box.apps.save({ id: 'settings', skills: ['first', 'second'], secrets });
  const page = await openTab(server, '/apps/settings');
  await button(page, 'Move second up').click();
  await page.getByLabel('Version of first').focus();
  await page.getByLabel('Version of first').selectOption(pinned.versionId);
  await button(page, 'Add variable').click();
  await textbox(page, 'Name of variable 1').fill('MODE');
  await textbox(page, 'Value of variable 1').fill('fast');
  await button(page, `Remove secret ${secretNames.indexOf('GONE') + 1}`).click();
  await button(page, 'Add secret').click();
  await textbox(page, 'Name of secret 2').fill('PEM');
  await textbox(page, 'Value of secret 2').fill('line one\nline two');
  await page.getByRole('radio', { name: /^Allow list/ }).check();
  await textbox(page, 'Allowed hosts').fill('https://example.com/');
  await button(page, 'Save app').click();
  await expectText(page.getByRole('alert')).toContain('with no scheme or path');
  await textbox(page, 'Allowed hosts').fill('example.com\n*.example.org\n');
  await textbox(page, 'Setup timeout (s)').fill('45');
  await textbox(page, 'Spares').fill('0');
  await textbox(page, 'Memory (MiB)').fill('512');
  await page.getByRole('checkbox', { name: /^Snapshot/ }).check();
  await button(page, 'Save app').click();
  await page.getByText('saved', { exact: true }).waitFor();

  expect(await box.apps.get('settings')).toMatchObject({
    skills: ['second', `first@${pinned.versionId}`],
    env: { MODE: 'fast' },
    network: { allow: ['example.com', '*.example.org'] },
    setupTimeoutSeconds: 45,
    spares: 0,
    snapshot: true,
    limits: { memoryMb: 512 },
  });
  const lengths = await box.chat('settings', 'check').exec('echo ${#KEPT} ${#GONE} ${#PEM}');
  expect(lengths.stdout).toBe('10 0 17\n');

  await page.goto('/new-app');
  await textbox(page, 'App id').fill('settings');
  await button(page, 'Create app').click();
  await expectText(page.getByRole('alert')).toContain('exists already');
});

test('a zip with names in another encoding asks for that encoding', async () => {
  const zip = Buffer.from(zipSync({ 'SKILL.md': strToU8('# Legacy'), 'XXXX.txt': strToU8('text') }));
  const buffer = Buffer.from(zip.toString('latin1').replaceAll('XXXX', '\xd6\xd0\xce\xc4'), 'latin1');
  const page = await openTab(server, '/skills', { refusals: [400, 422] });
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose archive').click();
  await (await chooser).setFiles({ name: 'legacy.zip', mimeType: 'application/zip', buffer });
  await textbox(page, 'Encoding of the names in legacy.zip').fill('gbk');
  await button(page, 'Try again').click();
  await page.getByText('Chats pick it up').waitFor();
  expect(await draftFile('legacy', '中文.txt')).toBe('text');
});
