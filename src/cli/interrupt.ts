const controller = new AbortController();
const exitCodes = { SIGHUP: 129, SIGINT: 130, SIGPIPE: 141, SIGTERM: 143 };

/** Aborted when the user, the system or the reader of our output wants this command to end. */
export const stopped: { signal: AbortSignal; exitCode?: number } = { signal: controller.signal };

export function stop(cause: keyof typeof exitCodes): void {
  stopped.exitCode ??= exitCodes[cause];
  controller.abort();
}

export function whenStopped(): Promise<void> {
  return new Promise((resolve) => {
    if (stopped.signal.aborted) resolve();
    else stopped.signal.addEventListener('abort', () => resolve());
  });
}

// npm and npx pass on the Ctrl-C that the terminal has already sent to the whole process group.
const ECHO_MS = 500;

/** From now on a signal lets the command clean up, and a second one ends it at once. */
export function catchSignals(): void {
  let firstAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt > ECHO_MS) process.exit(exitCodes[signal]);
      stop(signal);
    });
  }
}
