// An application that uses the built package, embedded or through a server, and makes the calls that its parent sends.
import { readFile } from 'node:fs/promises';
import { Warmbox } from 'warmbox';

const KEPT_CHARACTERS = 100_000;

const { WARMBOX_URL: url, WARMBOX_API_KEY: apiKey } = process.env;
const opening = url ? Warmbox.connect({ url, apiKey }) : Warmbox.open();

async function run(box, app, id, command, { timeoutSeconds } = {}) {
  const chat = box.chat(app, id);
  const live = { log: '', stdout: '', stderr: '' };
  const hear = (name, text = '') => {
    live[name] = (live[name] + text).slice(-KEPT_CHARACTERS);
  };
  const report = await chat.prepare({ onEvent: ({ text }) => hear('log', text) });
  const result = await chat.exec(command, {
    timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
    onOutput: ({ stream, text }) => hear(stream, text),
  });
  const warnings = [...report.warnings, ...result.warnings];
  return { ...report, ...result, warnings, live, everything: JSON.stringify([report, result, live]) };
}

const calls = {
  run,
  publish: (box, path, options) => box.skills.publish(path, options),
  skills: (box) => box.skills.list(),
  versions: (box, name) => box.skills.versions(name),
  saveApp: (box, app) => box.apps.save(app),
  apps: (box) => box.apps.list(),
  chats: async (box, app) => (await box.chats.list({ app })).items,
  state: (box, app, id) => box.chat(app, id).state(),
  history: (box, app, id) => box.chat(app, id).history(),
  clear: (box, app, id) => box.chat(app, id).clear(),
  remove: (box, app, id) => box.chat(app, id).remove(),
  sleep: (box, app, id) => box.chat(app, id).sleep(),
  copyIn: async (box, app, id, file, path) => box.chat(app, id).files.write(path, await readFile(file)),
  read: (box, app, id, path) => box.chat(app, id).files.readText(path),
};

process.on('message', async ({ serial, name, args }) => {
  const answer = await opening
    .then((box) => calls[name](box, ...args))
    .then(
      (value) => ({ value }),
      ({ code, message }) => ({ error: { code, message } }),
    );
  if (process.connected) process.send({ serial, ...answer });
});

// With no exit of its own: a closed warmbox must let its process end.
process.once('SIGTERM', async () => {
  await (await opening).close();
  process.disconnect();
});
