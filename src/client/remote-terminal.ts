import type { Terminal } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { InputOf } from '../api/operations/index.js';
import type { PathParams } from '../api/operations/routes.js';
import type { TerminalNotice } from '../api/operations/wire.js';
import { pathOf, queryOf, type Remote } from './remote.js';

const MAX_UNREAD_BYTES = 1024 * 1024;
const MESSAGE_BYTES = 64 * 1024;
const CLOSE_WAIT_MS = 5000;
// What a shell exits with when its terminal hangs up.
const HUNG_UP = 129;

export async function openTerminal(
  remote: Remote,
  at: PathParams,
  size: InputOf<'workspace.terminal'>,
): Promise<Terminal> {
  remote.refuseIfClosed();
  const unread: Uint8Array[] = [];
  let unreadBytes = 0;
  let state: 'open' | 'closing' | 'ended' = 'open';
  let wakeReader = (): void => {};
  let settleStart: (outcome: TerminalNotice | undefined) => void;
  let settleExit: (exitCode: number) => void;
  const started = new Promise<TerminalNotice | undefined>((resolve) => {
    settleStart = resolve;
  });
  const exited = new Promise<number>((resolve) => {
    settleExit = resolve;
  });
  const end = (exitCode: number): void => {
    state = 'ended';
    settleStart(undefined);
    settleExit(exitCode);
    wakeReader();
  };

  const socket = await remote.transport.openSocket(pathOf('workspace.terminal', at) + queryOf(size), {
    message(data) {
      if (typeof data === 'string') {
        const notice: TerminalNotice = JSON.parse(data);
        settleStart(notice);
        if (notice.type === 'exit') end(notice.exitCode);
      } else if (state === 'open') {
        unread.push(data);
        unreadBytes += data.length;
        if (unreadBytes > MAX_UNREAD_BYTES) socket.setPaused(true);
        wakeReader();
      }
    },
    close: () => end(HUNG_UP),
  });

  const start = await started;
  if (start?.type === 'error') throw new WarmboxError(start.error.code, start.error.message);
  if (!start) {
    // A browser hides why a WebSocket was refused. The same request without the upgrade is told why.
    await remote.run('workspace.terminal', at, size);
    throw new WarmboxError('SERVER_UNAVAILABLE', "The terminal's WebSocket was closed. Let any proxy pass WebSockets.");
  }

  async function* output(): AsyncGenerator<Uint8Array> {
    while (state !== 'ended' || unread.length > 0) {
      const chunk = unread.shift();
      if (chunk) {
        unreadBytes -= chunk.length;
        if (unreadBytes <= MAX_UNREAD_BYTES) socket.setPaused(false);
        yield chunk;
      } else {
        await new Promise<void>((resolve) => {
          wakeReader = resolve;
        });
      }
    }
  }

  return {
    output: output(),
    exited,
    async write(data) {
      const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : data;
      for (let from = 0; from < bytes.length; from += MESSAGE_BYTES) {
        await socket.send(bytes.subarray(from, from + MESSAGE_BYTES));
      }
    },
    resize: (cols, rows) => void socket.send(JSON.stringify({ type: 'resize', cols, rows })),
    async close() {
      if (state === 'open') state = 'closing';
      socket.setPaused(false);
      void socket.send(JSON.stringify({ type: 'close' }));
      const timer = setTimeout(() => end(HUNG_UP), CLOSE_WAIT_MS);
      await exited;
      clearTimeout(timer);
      socket.close();
    },
  };
}
