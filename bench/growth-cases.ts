// One call in a process of its own, whose peak memory is then its own: node growth-cases.js CASE INPUT
import { Warmbox, WarmboxError } from 'warmbox';
import { publishSkills } from './fixtures.js';
import { scratchFolder, timed } from './measure.js';

export type Outcome = { ms: number; peakMb: number; code?: string };

const box = await Warmbox.open({ dataDir: scratchFolder() });
await box.apps.save({ id: 'app' });
const chat = box.chat('app', 'chat');
await chat.prepare();

const makeFiles = (count: string): Promise<unknown> => chat.exec(`mkdir d; cd d; seq ${count} | xargs touch`);
const text = (length: string): string => '#'.repeat(Number(length));

async function saveAndPrepare(settings: { skills?: string[]; startupScript?: string }): Promise<void> {
  await box.apps.save({ id: 'app', ...settings });
  await chat.prepare();
}

/** Each gets ready, and returns what is timed. */
const cases = {
  publish: async (path) => async () => saveAndPrepare({ skills: [(await box.skills.publish(path)).name] }),
  startup: async (length) => () => saveAndPrepare({ startupScript: text(length) }),
  command: async (length) => () => chat.exec(text(length)),
  variable: async (length) => () => chat.prepare({ env: { BIG: text(length) } }),
  output: async (size) => () => chat.exec(`head -c ${size} /dev/zero`),
  attachments: async (count) => () =>
    chat.prepare({ files: Array.from({ length: Number(count) }, (_, index) => ({ name: `${index}`, data: 'x' })) }),
  async bindings(count) {
    const skills = await publishSkills(box, Number(count));
    return () => saveAndPrepare({ skills });
  },
  async read(size) {
    await chat.exec(`truncate -s ${size} file`);
    return () => chat.files.read('file');
  },
  async list(count) {
    await makeFiles(count);
    return () => chat.files.list('d');
  },
  async reclaim(count) {
    await makeFiles(count);
    return () => chat.reclaim().then(() => chat.prepare());
  },
} satisfies Record<string, (input: string) => Promise<() => Promise<unknown>>>;

export type CaseName = keyof typeof cases;

const call = await cases[process.argv[2] as CaseName](process.argv[3] ?? '');
let code: string | undefined;
const ms = await timed(() =>
  call().catch((error: unknown) => {
    if (!(error instanceof WarmboxError)) throw error;
    code = error.code;
  }),
);
const outcome: Outcome = { ms, peakMb: process.resourceUsage().maxRSS / 1024, code };
console.log(JSON.stringify(outcome));
await box.close();
