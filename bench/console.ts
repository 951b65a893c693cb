import type { Browser, Page } from 'playwright-core';
import type { Message } from '../src/api/results/message.js';
import { startKindSchema, type TurnReport } from '../src/api/results/turn.js';
import { type RunningServer, serve } from '../src/server/serve.js';
import { findChat, insertChat } from '../src/store/chats.js';
import { newId } from '../src/store/ids.js';
import type { Database } from '../src/store/schema.js';
import { openStore } from '../src/store/store.js';
import { insertMessage, recordUses } from '../src/store/turns.js';
import { launchChromium } from '../test/web/chromium.js';
import { publishSkills } from './fixtures.js';
import { type Report, scratchFolder, sideBySide } from './measure.js';

type Size = { skills: number; chats: number; turns: number };
type Sample = { report: TurnReport; messages: Message[] };

/** Each view's URL, and everything that must be on screen before it counts as usable. */
const views: Record<string, [path: string, ...ready: string[]]> = {
  overview: ['/', '.plot'],
  skills: ['/skills', 'tbody tr'],
  'a skill': ['/skills/skill-0', '.rows li', '.facts'],
  'edit mode': ['/skills/skill-0/edit', '.cm-content', '.tree button', '.xterm-rows'],
  apps: ['/apps', 'tbody tr'],
  'an app': ['/apps/app', '.cm-content', '.plan', '.facts'],
  chats: ['/chats', 'tbody tr'],
  'a chat': ['/chat?app=app&id=long', 'article', '.tree button'],
};

async function copyTurn(db: Database, chat: string, sample: Sample, changes: Partial<TurnReport> = {}): Promise<void> {
  const report = { ...sample.report, ...changes, id: newId() };
  const { id, at, start, durationMs, savedMs } = report;
  const turn = { id, chat, app: 'app', at, start, durationMs, report: JSON.stringify(report) };
  const failingTurn = report.steps.some(({ status }) => status === 'failed') ? id : null;
  await recordUses(db, new Map([[chat, { lastUsedAt: Date.now(), failingTurn, savedMs, turns: [turn] }]]));
  for (const message of sample.messages) await insertMessage(db, chat, { ...message, id: newId(), turnId: id });
}

/** One real turn, copied through the store: thousands of real ones would take minutes. */
async function seededServer(size: Size): Promise<RunningServer> {
  const dataDir = scratchFolder();
  const server = await serve({ dataDir, port: 0, log: false, spares: 0 });
  const { box } = server;
  const skills = await publishSkills(box, size.skills);
  await box.apps.save({ id: 'app', startupScript: 'echo ready', skills: skills.slice(0, 1) });
  const chat = box.chat('app', 'long');
  const sample = { report: (await chat.send('ls -l', { shell: true })).report, messages: await chat.messages() };
  const failed = sample.report.steps.map((step) => ({
    ...step,
    status: 'failed' as const,
    log: 'error\n'.repeat(1300),
  }));

  const store = await openStore({ dataDir });
  await store.db.transaction().execute(async (db) => {
    const long = await findChat(db, chat);
    for (let turn = 1; long && turn < size.turns; turn++) await copyTurn(db, long.key, sample);
    for (let number = 1; number < size.chats; number++) {
      const row = await insertChat(db, { app: 'app', id: `chat-${number}` }, null);
      const changes = {
        start: startKindSchema.options[number % 5],
        durationMs: number,
        ...(number % 20 === 0 && { steps: failed }),
      };
      if (row) await copyTurn(db, row.key, sample, changes);
    }
  });
  await store.close();
  return server;
}

async function signedInTab(browser: Browser, { url, signInUrl }: RunningServer): Promise<Page> {
  const page = await browser.newPage({ baseURL: url, viewport: { width: 1360, height: 850 } });
  await page.goto(signInUrl);
  return page;
}

/** From the start of the navigation to the frame after the one that has everything, on the page's own clock. */
async function timeToUsable(page: Page, path: string, ready: string[]): Promise<number> {
  await page.goto(path, { waitUntil: 'commit' });
  const elapsed = await page.evaluate(async (selectors) => {
    do await new Promise(requestAnimationFrame);
    while (!selectors.every((selector) => document.querySelector(selector)) && performance.now() < 30_000);
    await new Promise(requestAnimationFrame);
    return performance.now();
  }, ready);
  if (elapsed > 30_000) throw new Error(`${path} did not load.`);
  return elapsed;
}

export async function run(report: Report): Promise<void> {
  const small = await seededServer({ skills: 1, chats: 1, turns: 1 });
  const large = await seededServer({ skills: 500, chats: 5000, turns: 1000 });
  const browser = await launchChromium();
  try {
    const [smallTab, largeTab] = [await signedInTab(browser, small), await signedInTab(browser, large)];
    for (const [name, [path, ...ready]] of Object.entries(views)) {
      const load = (tab: Page) => ({
        run: () => timeToUsable(tab, path, ready),
        after: () => tab.goto('/favicon.svg'),
      });
      const { empty, full } = await sideBySide({ empty: load(smallTab), full: load(largeTab) }, { rounds: 11 });
      report({
        name: `${name}: from its URL to usable`,
        note: '500 skills, 5,000 chats, one of 1,000 turns',
        figure: full,
        baseline: { name: 'one of each', figure: empty },
        target: { atMost: 2 },
      });
    }
  } finally {
    await browser.close();
    await Promise.all([small.close(), large.close()]);
  }
}
