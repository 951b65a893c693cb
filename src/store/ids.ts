let lastTime = 0;

/** 24 hex digits that sort by time, in strict order within a process. Not a secret. */
export function newId(): string {
  lastTime = Math.max(Date.now() * 1000, lastTime + 1);
  const random = Math.floor(Math.random() * 16 ** 10);
  return lastTime.toString(16).padStart(14, '0') + random.toString(16).padStart(10, '0');
}
