import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { chatPath } from '../../src/web/paths.js';
import { skillFolder } from '../support/folders.js';
import { scriptedModel } from '../support/scripted-model.js';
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
let script;
beforeAll(async () => {
  const scripted = await scriptedModel();
  server = await startServer({ model: scripted.model });
  ({ box } = server);
  ({ script } = scripted);
  await box.apps.save({ id: 'plain' });
});

const shell = (command) => ({ calls: [{ tool: 'sandbox_shell', input: { command } }] });
const chooseFile = async (page, opener, name, text) => {
  const chooser = page.waitForEvent('filechooser');
  await button(page, opener).click();
  await (await chooser).setFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
};

test('a step shows its log while it runs, and Stop ends the turn and gives the message back', async () => {
  await box.apps.save({ id: 'slow', startupScript: 'echo halfway; sleep 500', setupTimeoutSeconds: 600 });
  const page = await openTab(server, chatPath('slow', 'live'));
  await textbox(page, 'Message').fill('Hello');
  await button(page, 'Send').click();
  await expectText(page.getByLabel('Log of Startup script')).toContain('halfway');
  expect(await stepsOf(page)).toEqual(['Startup script: running']);
  await button(page, 'Stop').click();
  await button(page, 'Send').waitFor();
  await expect.poll(() => textbox(page, 'Message').inputValue(), patiently).toBe('Hello');
});

test('tool calls and text stream in, with an attachment, and what was stopped is kept', async () => {
  script(shell('cat user_files/note.txt'), { text: ['Half **an** answer'], end: 'hang' });
  const page = await openTab(server, chatPath('plain', 'stream'));
  await chooseFile(page, 'Attach files', 'note.txt', 'from the attachment');
  await textbox(page, 'Message').fill('Read it');
  await button(page, 'Send').click();
  const live = page.locator('article[aria-busy]');
  await expectText(live.getByLabel('Output of sandbox_shell')).toContain('from the attachment');
  await expectText(live.locator('.prose strong')).toBe('an');
  await button(page, 'Stop').click();
  await expectText(page.locator('article:not([aria-busy])')).toMatch(/Read it.*note\.txt.*Half an answer/s);
});

test('markup in a name, a log, a file or a reply stays text', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>';
  const files = { 'entrypoint.sh': `echo '${markup}'; exit 1`, 'SKILL.md': `---\ndescription: ${markup}\n---\n` };
  const { name } = await box.skills.publish(skillFolder('markup', files), { name: markup, note: markup });
  expect(name).toBe(markup);
  await box.apps.save({ id: 'markup', skills: [name] });
  const id = `../${markup}?#%2F`;
  await box.chat('markup', id).files.write('page.html', markup);
  await box.chat('markup', id).files.write('drawing.svg', svg);

  const page = await openTab(server, '/skills');
  const expectOnlyText = async (locator) => {
    await expectText(locator).toContain(markup);
    expect(
      await page.locator('main :is(img[src], iframe, script, [onerror], [onload], [href^="javascript"])').count(),
    ).toBe(0);
  };
  await expectOnlyText(page.getByRole('table'));
  await link(page, markup).click();
  await expectOnlyText(page.getByRole('region', { name: 'Versions' }));
  await link(page, 'markup').click();
  await expectOnlyText(page.locator('.plan'));
  await link(page, 'View chats').click();
  await link(page, id).click();

  script(shell(`echo '${markup}'`), {
    text: `${markup} [link](javascript:alert(1)) ![picture](${server.url}/favicon.svg)`,
  });
  const turn = await send(page, markup);
  await link(turn, 'picture').waitFor();
  for (const part of ['.asked', '.step-log', '.tool .output', '.prose']) await expectOnlyText(turn.locator(part));
  await page.getByRole('button', { name: /^drawing\.svg/ }).click();
  await expectText(page.getByLabel('Contents of drawing.svg')).toBe(svg);
  await page.getByRole('button', { name: /^page\.html/ }).click();
  await expectOnlyText(page.getByLabel('Contents of page.html'));
  await link(page, 'Overview').click();
  await expectOnlyText(page.getByRole('region', { name: 'Failing steps' }));
});

test('files upload, preview and download, and the terminal shares them', async () => {
  const chat = box.chat('plain', 'files');
  await chat.exec('head -c 3000000 /dev/zero > large.bin');
  const page = await openTab(server, chatPath('plain', 'files'));
  await page.getByRole('button', { name: /^large\.bin/ }).click();
  await page.getByText('It is larger than 1 MiB').waitFor();
  await chat.files.write('shot.png', await page.screenshot({ clip: { x: 0, y: 0, width: 7, height: 7 } }));

  await chooseFile(page, 'Upload files', '日本 語.txt', 'one');
  await page.getByRole('button', { name: /^shot\.png/ }).click();
  await expect.poll(() => page.getByAltText('shot.png').evaluate((image) => image.naturalWidth), patiently).toBe(7);
  await page.getByRole('button', { name: /^日本 語\.txt/ }).click();
  await expectText(page.getByLabel('Contents of 日本 語.txt')).toBe('one');
  await chooseFile(page, 'Upload files', '日本 語.txt', 'two');
  await button(page, 'Replace').click();
  await expectText(page.getByLabel('Contents of 日本 語.txt')).toBe('two');
  const download = page.waitForEvent('download');
  await button(page, 'Download').click();
  expect(readFileSync(await (await download).path(), 'utf8')).toBe('two');

  await page.getByRole('tab', { name: 'Files' }).press('ArrowRight');
  await typeInTerminal(page, 'seq 500000; echo got=$(cat *.txt); exit 3');
  await expectText(page.locator('.xterm-rows')).toContain('got=two');
  await page.getByText('The shell ended with exit code 3').waitFor();
  await page.keyboard.press('Shift+Tab');
  await expectText(page.locator(':focus')).toBe('Terminal');
});

test('looking at a chat does not wake it', async () => {
  await box.chat('plain', 'sleeper').exec('touch kept');
  const page = await openTab(server, chatPath('plain', 'sleeper'));
  await confirm(page, 'Sleep');
  await page.reload();
  await page.getByText('The sandbox is asleep').waitFor();
  expect((await box.chats.list({ idPrefix: 'sleeper' })).items).toMatchObject([{ status: 'asleep' }]);
  await button(page, 'Wake it').click();
  await page.getByRole('button', { name: /^kept/ }).waitFor();
  await confirm(page, 'Remove chat');
  await page.getByRole('heading', { name: 'Chats' }).waitFor();
  expect((await box.chats.list({ idPrefix: 'sleeper' })).items).toEqual([]);
});

test('a failing step is one click from its log, and can be tried again', async () => {
  await box.apps.save({ id: 'broken', startupScript: 'test -e fixed || { echo no such package; exit 7; }' });
  await box.chat('broken', 'victim').prepare();
  const page = await openTab(server, '/');
  await page.getByRole('link', { name: /broken \/ victim/ }).click();
  await expectText(page.locator('.step-log')).toMatch(/no such package.*exit code 7/s);
  await box.chat('broken', 'victim').files.write('fixed', '');
  await button(page, 'Retry failed steps').click();
  await expect.poll(() => stepsOf(page), patiently).toEqual(['Startup script: failed', 'Startup script: ran']);
});

test('a long chat shows its newest turns first, and a link reaches an old one', async () => {
  const chat = box.chat('plain', 'long');
  const { report } = await chat.send('echo the oldest', { shell: true });
  for (let turn = 1; turn < 25; turn++) await chat.prepare();
  const page = await openTab(server, chatPath('plain', 'long'));
  await page.getByRole('article').first().waitFor();
  expect(await page.getByRole('article').count()).toBe(10);
  await button(page, 'Show earlier turns').click();
  await page.getByRole('article').nth(19).waitFor();
  await page.goto(chatPath('plain', 'long', { turn: report.id, step: '' }));
  await expectText(page.getByRole('article').first()).toContain('the oldest');
  expect(await page.getByRole('article').count()).toBe(25);
});
