import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import {
  button,
  confirm,
  expectText,
  link,
  openTab,
  patiently,
  send,
  startServer,
  stepsOf,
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

test('by clicking alone: setup runs, is skipped, runs again after an edit and after Clear Chat', async () => {
  const page = await openTab(server, server.signInUrl, { signIn: false });
  await link(page, 'Skills').click();
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Choose folder').click();
  await (await chooser).setFiles(skillFolder('report', { 'entrypoint.sh': 'echo skill >> /workspace/runs' }));
  await page.getByText('Chats pick it up').waitFor();

  await link(page, 'Apps').click();
  await link(page, 'New app').click();
  await textbox(page, 'App id').fill('analyst');
  await textbox(page, 'Startup script (sh)').fill('echo first | tee -a runs');
  await button(page, 'Bind skills').click();
  await page.getByRole('checkbox', { name: /^report/ }).check();
  await button(page, 'Bind').click();
  await expectText(page.locator('.plan .badge')).toBe('will run\nwill run');
  await button(page, 'Create app').click();
  await button(page, 'New chat').click();

  const runs = (turn) => turn.getByLabel('Output of sandbox_shell').innerText();
  const first = await send(page, 'echo $(cat runs)');
  expect(await stepsOf(first)).toEqual(['Startup script: ran', 'report: ran']);
  expect(await runs(first)).toMatch(/^first skill\s*$/);
  await first.getByRole('button', { name: /^Startup script/ }).click();
  await expectText(first.getByLabel('Log of Startup script')).toContain('first');

  const second = await send(page, 'echo $(cat runs)');
  expect(await stepsOf(second)).toEqual(['Startup script: skipped', 'report: skipped']);
  expect(await runs(second)).toMatch(/^first skill\s*$/);

  const script = 'echo edited >> runs';
  const chatId = await page.getByRole('heading', { level: 1 }).innerText();
  await link(page, 'analyst').click();
  await textbox(page, 'Startup script (sh)').fill(script);
  await expectText(page.locator('.plan .badge')).toBe('will run\nskipped');
  await button(page, 'Save app').click();
  await page.getByText('saved', { exact: true }).waitFor();
  await link(page, 'View chats').click();
  await link(page, chatId).click();
  const third = await send(page, 'echo $(cat runs)');
  expect(await stepsOf(third)).toEqual(['Startup script: ran', 'report: skipped']);
  expect(await runs(third)).toMatch(/^first skill edited\s*$/);

  await confirm(page, 'Clear Chat');
  await page.getByText('No sandbox yet').waitFor();
  const fresh = await send(page, 'echo $(cat runs)');
  expect(await page.getByRole('article').count()).toBe(1);
  expect(await stepsOf(fresh)).toEqual(['Startup script: ran', 'report: ran']);
  expect(await runs(fresh)).toMatch(/^edited skill\s*$/);

  await page.getByRole('tab', { name: 'state.json' }).click();
  expect(JSON.parse(await page.getByLabel('Contents of state.json').innerText())).toMatchObject({
    sandboxEntrypointHash: `sha256:${createHash('sha256').update(script).digest('hex')}`,
    skillEntrypoints: [(await box.skills.get('report')).versionId],
  });
}, 120_000);

test('edit mode runs the entrypoint only when asked, and an old chat picks up what it publishes', async () => {
  await box.skills.publish(skillFolder('greeter', { 'entrypoint.sh': 'echo one > /workspace/greeting' }));
  await box.apps.save({ id: 'greet', skills: ['greeter'] });
  await box.chat('greet', 'old').prepare();

  const page = await openTab(server, '/skills');
  await link(page, 'greeter').click();
  await link(page, 'Edit').click();
  await page.getByText('The entrypoint never runs by itself here').waitFor();
  await page.getByRole('tab', { name: 'Workspace Terminal', selected: true }).waitFor();
  await button(page, 'entrypoint.sh').click();
  await textbox(page, 'entrypoint.sh').fill('echo two | tee /workspace/greeting');

  await button(page, 'Test setup').click();
  await page.getByText('A real turn would succeed.').waitFor();
  expect(await stepsOf(page)).toEqual(['First run: ran', 'Second run: ran']);

  const screen = page.locator('.xterm-rows');
  await page.getByRole('tab', { name: 'Workspace Terminal' }).click();
  await typeInTerminal(page, 'echo before=$(cat /workspace/greeting 2>/dev/null || echo nothing)');
  await expectText(screen).toContain('before=nothing');
  await typeInTerminal(page, 'bash entrypoint.sh; echo after=$(cat /workspace/greeting)');
  await expectText(screen).toContain('after=two');

  await button(page, 'Publish').click();
  await textbox(page, 'Note').fill('Say two');
  await button(page, 'Publish version').click();
  await page.getByText('Chats pick it up').waitFor();
  const [latest] = await box.skills.versions('greeter');
  expect(latest).toMatchObject({ note: 'Say two', current: true });

  await link(page, 'Chats').click();
  await link(page, 'old').click();
  const turn = await send(page, 'cat greeting; readlink skills/greeter');
  expect(await stepsOf(turn)).toEqual(['greeter: ran']);
  await expectText(turn.getByLabel('Output of sandbox_shell')).toMatch(new RegExp(`^two\n.*${latest.versionId}`));
}, 120_000);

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
