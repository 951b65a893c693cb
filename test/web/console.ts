import { createRequire } from 'node:module';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { tempFolder } from '../support/folders.js';
import { launchChromium } from './chromium.js';

const axeSource = createRequire(import.meta.url)('axe-core').source;

/** For `expect.poll`, on a machine that may be busy. */
export const patiently = { timeout: 30_000 };

let browser;
const servers = [];

beforeAll(async () => {
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await Promise.all(servers.map((server) => server.close()));
});

/** A real server on a fresh data folder, closed after the test file. */
export async function startServer(options = {}) {
  const server = await serve({ dataDir: tempFolder(), port: 0, log: false, spares: 0, ...options });
  servers.push(server);
  return server;
}

/**
 * A tab with cookies of its own. The test fails if the browser's console shows an error, the page breaks its content
 * security policy or asks another host for anything. `refusals` are the HTTP statuses that the test provokes.
 */
export async function openTab(server, path, { signIn = true, refusals = [], ...options } = {}) {
  const context = await browser.newContext({ baseURL: server.url, viewport: { width: 1360, height: 850 }, ...options });
  context.setDefaultTimeout(patiently.timeout);
  if (signIn) await context.request.post('/v1/session', { headers: { authorization: `Bearer ${server.firstKey}` } });
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => {
    const refused = refusals.some((status) => message.text().includes(`a status of ${status}`));
    if (message.type() === 'error' && !refused) faults.push(`${message.text()} ${message.location().url}`);
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== server.url) faults.push(`Asked for ${request.url()}`);
  });
  await page.addInitScript(() => {
    addEventListener('securitypolicyviolation', (event) => console.error(`Policy broken by ${event.blockedURI}`));
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(path);
  return page;
}

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const textbox = (scope, name) => scope.getByRole('textbox', { name, exact: true });

export function expectText(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join('\n'), patiently);
}

/** Presses a button, then the one in the dialog that it opens. */
export async function confirm(page, name, scope = page) {
  await button(scope, name).click();
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Sends a message, and returns its turn when that has ended. */
export async function send(page, text) {
  await page.getByText('No turns yet').or(page.getByRole('article')).first().waitFor();
  const before = await page.getByRole('article').count();
  await textbox(page, 'Message').fill(text);
  await button(page, 'Send').click();
  const turn = page.locator('article:not([aria-busy])').nth(before);
  await turn.waitFor();
  await button(page, 'Send').waitFor();
  return turn;
}

/** Each step of a timeline as "name: status". */
export function stepsOf(scope) {
  return scope
    .locator('.step')
    .evaluateAll((steps) => steps.map((step) => `${step.ariaLabel}: ${step.querySelector('.badge').textContent}`));
}

export async function typeInTerminal(page, command) {
  await page.locator('.xterm').click();
  await page.keyboard.type(`${command}\n`);
}

export async function seriousViolations(page) {
  await page.evaluate(axeSource);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}
