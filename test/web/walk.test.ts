import { createHash } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import {
  button,
  confirm,
  expectText,
  link,
  openTab,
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
