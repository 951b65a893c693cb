import { join } from 'node:path';

/** The calls of `application.mjs`. It runs in a process of its own, so that a test can measure it or kill it. */
export function libraryCalls(startNode) {
  const { child, ended } = startNode([join(import.meta.dirname, 'application.mjs')], {
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
  });
  const waiting = [];
  child.on('message', ({ serial, ...answer }) => waiting[serial](answer));
  const died = ended.then(({ stderr }) => ({ error: { message: `The application ended. ${stderr}` } }));

  return async (name, ...args) => {
    const answered = new Promise((resolve) => child.send({ serial: waiting.push(resolve) - 1, name, args }, () => {}));
    const { value, error } = await Promise.race([answered, died]);
    if (error) throw Object.assign(new Error(), error);
    return value;
  };
}
