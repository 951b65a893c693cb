import { expect } from 'vitest';
import { WarmboxError } from '../../src/api/errors.js';

let count = 0;

export const unique = (prefix) => `${prefix}-${++count}`;

export async function newChat(box, settings = {}) {
  const { id } = await box.apps.save({ id: unique('app'), ...settings });
  return box.chat(id, 'chat');
}

export const statuses = (report) => report.steps.map((step) => step.status);

/** The WarmboxError that `act` ends with. */
export async function failureOf(act) {
  const outcome = await Promise.resolve()
    .then(act)
    .catch((error) => error);
  expect(outcome).toBeInstanceOf(WarmboxError);
  return outcome;
}

export const codeOf = async (act) => (await failureOf(act)).code;

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 20 });

export const isRunning = async (chat, pattern) =>
  (await chat.exec(`grep -qsa '${pattern}' /proc/[0-9]*/cmdline`)).exitCode === 0;

/** Collects what a terminal prints. */
export function screenOf(terminal) {
  const chunks = [];
  const ended = (async () => {
    for await (const chunk of terminal.output) chunks.push(chunk);
  })();
  return { text: () => Buffer.concat(chunks).toString(), ended };
}

export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
