import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { type Chat, Warmbox } from 'warmbox';
import { publishSkills } from './fixtures.js';
import { bareRoutes, emptyRoute, type Server, startHono, startServer } from './http-servers.js';
import { type Figure, figureOf, type Report, scratchFolder, sideBySide, timed } from './measure.js';

const CHATS = 200;
const LOAD_SECONDS = 60;
const STALLED_CLIENTS = 10;

const exactly = (value: number): Figure => ({ median: value, p95: value });
const beyond = (figure: Figure, base: Figure): Figure => ({
  median: figure.median - base.median,
  p95: figure.p95 - base.median,
});

async function setUp(box: Warmbox): Promise<Chat> {
  await box.apps.save({ id: 'app', startupScript: 'export MODE=fast', skills: await publishSkills(box, 1) });
  return box.chat('app', 'chat');
}

async function overhead(remote: Chat, report: Report): Promise<void> {
  const dataDir = scratchFolder();
  const forBare = await Warmbox.open({ dataDir });
  await setUp(forBare).finally(() => forBare.close());
  const [bare, empty] = await Promise.all([startHono(bareRoutes(dataDir)), startHono(emptyRoute)]);
  const box = await Warmbox.open({ dataDir: scratchFolder() });
  try {
    const embedded = await setUp(box);
    const calls = [
      ['a warm turn', '/prepare', (chat: Chat) => chat.prepare(), 4000],
      ["`exec('true')`", '/exec', (chat: Chat) => chat.exec('true'), 1000],
    ] as const;
    // Called many times in a row, an empty route keeps the CPU's caches to itself, which no real route can.
    const orders = [
      ['calls alternating', 1],
      ['20 calls in a row', 20],
    ] as const;
    for (const [name, path, call, rounds] of calls) {
      for (const [note, batch] of orders) {
        const times = await sideBySide(
          {
            remote: () => call(remote),
            embedded: () => call(embedded),
            bare: () => bare.call(path),
            empty: () => empty.call('/'),
          },
          { rounds, warmUp: rounds / 2, batch },
        );
        report({
          name: `what HTTP adds to ${name}`,
          note,
          figure: beyond(times.remote, times.embedded),
          baseline: { name: 'an empty Hono route', figure: times.empty },
          target: { atMost: 2 },
        });
        const baseline = { name: 'the embedded call in a bare Hono route', figure: times.bare };
        report({ name: `${name} over HTTP`, note, figure: times.remote, baseline });
      }
    }
  } finally {
    await Promise.all([box.close(), bare.stop(), empty.stop()]);
  }
}

async function stalledClients({ box, memoryMb }: Server, other: Chat, report: Report): Promise<void> {
  const turns = async (): Promise<Figure> => (await sideBySide({ turn: () => other.prepare() }, { rounds: 3000 })).turn;
  const chats = Array.from({ length: STALLED_CLIENTS }, (_, index) => box.chat('app', `stalled-${index}`));
  await Promise.all(chats.map((chat) => chat.prepare()));
  const alone = await turns();

  const release = new AbortController();
  const { signal } = release;
  setMaxListeners(0, signal);
  const onOutput = (): Promise<void> => delay(600_000, undefined, { signal });
  const floods = Promise.allSettled(chats.map((chat) => chat.exec('yes', { onOutput, signal })));
  // By then the sockets' buffers are full.
  await delay(3000);
  const before = await memoryMb();
  await delay(10_000);
  const growth = (await memoryMb()) - before;
  const beside = await turns();
  release.abort();
  await floods;

  const name = `${STALLED_CLIENTS} clients that have stopped reading \`yes\``;
  report({
    name: `server's growth in 10 s with ${name}`,
    figure: exactly(Math.max(0, growth)),
    unit: 'MB',
    target: { atMost: 5 },
  });
  report({
    name: 'warm turn beside them',
    figure: beside,
    baseline: { name: 'alone', figure: alone },
    target: { atMost: 1.25 },
  });
}

async function load({ box, memoryMb }: Server, report: Report): Promise<void> {
  const chats = Array.from({ length: CHATS }, (_, index) => box.chat('app', `load-${index}`));
  const errors: unknown[] = [];
  const durations: number[] = [];
  async function takeTurn(chat: Chat): Promise<void> {
    await chat.prepare();
    const { stdout } = await chat.exec(`echo $MODE ${chat.id}`);
    if (stdout !== `fast ${chat.id}\n`) throw new Error(`${chat.id} printed ${stdout}`);
  }
  const timedTurn = (chat: Chat): Promise<number> => timed(() => takeTurn(chat).catch((error) => errors.push(error)));
  await Promise.all(chats.map(timedTurn));

  let isOver = false;
  const working = chats.map(async (chat) => {
    while (!isOver) durations.push(await timedTurn(chat));
  });
  const memory: number[] = [];
  const began = performance.now();
  while (performance.now() - began < LOAD_SECONDS * 1000) memory.push(await delay(500).then(memoryMb));
  isOver = true;
  await Promise.all(working);
  const perSecond = Math.round((durations.length * 1000) / (performance.now() - began));

  if (errors.length > 0) console.error(errors[0]);
  const third = Math.floor(memory.length / 3);
  const name = `a turn and a command, ${CHATS} chats at once for ${LOAD_SECONDS} s`;
  report({ name, figure: figureOf(durations), note: `${perSecond} a second` });
  report({ name: 'errors among them', figure: exactly(errors.length), unit: '', target: { atMost: 0 } });
  report({
    name: "server's memory in the last third",
    figure: figureOf(memory.slice(-third)),
    unit: 'MB',
    baseline: { name: 'the middle third', figure: figureOf(memory.slice(third, -third)) },
    target: { atMost: 1.1 },
  });
}

export async function run(report: Report): Promise<void> {
  const server = await startServer();
  try {
    const chat = await setUp(server.box);
    await overhead(chat, report);
    await stalledClients(server, chat, report);
    await load(server, report);
  } finally {
    await server.stop();
  }
}
