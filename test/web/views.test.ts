import { beforeAll, expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { button, expectText, link, openTab, patiently, seriousViolations, startServer, textbox } from './console.js';

let server;
beforeAll(async () => {
  server = await startServer();
  const { box } = server;
  await box.skills.publish(skillFolder('report', { 'entrypoint.sh': 'true\n' }));
  await box.skills.publish(skillFolder('report', { 'entrypoint.sh': 'echo broken; exit 1\n' }), { note: 'Break it' });
  const settings = { startupScript: 'echo "ready" # soon', env: { A: 'b' }, secrets: { TOKEN: 'abcdefgh' } };
  await box.apps.save({ id: 'analyst', skills: ['report'], ...settings });
  await box.chat('analyst', 'one').send('echo hello | tee greeting.txt', { shell: true });
});

/** Each view, what shows that it is ready, and the heavy code that it needs. */
const views = [
  ['/', '.plot', []],
  ['/skills', 'table', []],
  ['/skills/report', '.patch', []],
  ['/skills/report/edit', 'main:has(.cm-content) .xterm-rows', ['codemirror', 'xterm']],
  ['/apps', 'table', []],
  ['/apps/analyst', 'main:has(.cm-content) .plan', ['codemirror']],
  ['/new-app', '.cm-content', ['codemirror']],
  ['/chats', 'table', []],
  ['/chat?app=analyst&id=one&file=greeting.txt', 'main:has(article) .preview pre', []],
  ['/chat?app=analyst&id=one&panel=terminal', 'main:has(article) .xterm-rows', ['xterm']],
  ['/nowhere', '.empty', []],
];

test.each(views)(
  '%s is accessible in both themes, fits a phone, and loads only its own code',
  async (path, ready, code) => {
    const page = await openTab(server, path);
    await page.locator(ready).waitFor();
    const scripts = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    const bodies = await Promise.all(
      scripts.filter((url) => url.endsWith('.js')).map(async (url) => (await page.request.get(url)).text()),
    );
    const marks = { codemirror: 'cm-scroller', xterm: 'xterm-rows' };
    expect(Object.keys(marks).filter((name) => bodies.some((body) => body.includes(marks[name])))).toEqual(code);

    expect(await seriousViolations(page)).toEqual([]);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await seriousViolations(page)).toEqual([]);
    await page.setViewportSize({ width: 360, height: 740 });
    await expect.poll(() => page.evaluate('document.documentElement.scrollWidth'), patiently).toBeLessThanOrEqual(360);
  },
);

test('the link signs in once with a guarded cookie, and the first visit offers the example app', async () => {
  const fresh = await startServer();
  const page = await openTab(fresh, fresh.signInUrl, { signIn: false });
  await page.getByText('Welcome to warmbox').waitFor();
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Strict' }]);
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Try the example app').click();
  await page.getByText('No model is configured').waitFor();
  const app = await fresh.box.apps.get('example');
  expect(await fresh.box.skills.get(app.skills[0])).toMatchObject({ hasEntrypoint: true });

  const other = await openTab(fresh, fresh.signInUrl, { signIn: false, refusals: [401] });
  await other.getByText('That sign-in link was used already').waitFor();
  expect(await seriousViolations(other)).toEqual([]);
});

test('a session that ends asks for a key and keeps what was typed', async () => {
  const page = await openTab(server, '/new-app', { refusals: [401] });
  await textbox(page, 'App id').fill('survivor');
  await page.context().clearCookies();
  await textbox(page, 'App id').evaluate(() =>
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true })),
  );
  await page.getByLabel('API key').fill('wrong');
  await button(page, 'Sign in').click();
  await expectText(page.getByRole('alert')).toContain('unknown or revoked');
  await page.getByLabel('API key').fill(server.firstKey);
  await button(page, 'Sign in').click();
  await button(page, 'Create app').click();
  await page.getByRole('heading', { name: 'survivor' }).waitFor();

  await button(page, 'Sign out').click();
  await page.getByRole('heading', { name: 'Sign in to warmbox' }).waitFor();
  expect(await page.context().cookies()).toEqual([]);
});

test('a view that cannot load says why, and can be tried again', async () => {
  const page = await openTab(server, '/skills/late', { refusals: [404] });
  await expectText(page.getByRole('alert')).toContain('late');
  await server.box.skills.create('late');
  await button(page, 'Try again').click();
  await page.getByRole('region', { name: 'Versions' }).waitFor();
});

test('the keyboard reaches a dialog and comes back, and a chosen theme lasts', async () => {
  const page = await openTab(server, '/skills');
  await page.getByRole('table').waitFor();
  for (const key of ['Tab', 'Enter', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('dialog', { name: 'New skill' }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press('Escape');
  await expectText(page.locator(':focus')).toBe('New skill');

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.getByRole('button', { name: /Switch to light/ }).click();
  await page.getByRole('button', { name: /Switch to dark/ }).click();
  await page.reload();
  await page.getByRole('table').waitFor();
  expect(await background()).not.toBe(light);
});

test('long lists come a page at a time, and a search reaches the rest', async () => {
  for (let number = 10; number < 40; number++) await server.box.skills.create(`many-${number}`);
  const page = await openTab(server, '/skills');
  await link(page, 'many-10').waitFor();
  expect(await page.locator('tbody tr').count()).toBe(25);
  await button(page, 'Show more').click();
  await link(page, 'many-39').waitFor();
  await page.getByRole('searchbox').fill('Y-39');
  await page.waitForURL(/search=/);
  await page.reload();
  await expectText(page.locator('tbody .name')).toBe('many-39');
  expect(await page.getByRole('searchbox').inputValue()).toBe('Y-39');
});
