import { keepTail, maskSecrets } from '../sandbox/output.js';

const LOG_BYTES = 8192;
const LIVE_BYTES_A_SECOND = 64 * 1024;

export type StepLog = { push(chunk: Buffer): void; end(): { log: string; truncated: boolean } };

/** Masks a step's output and keeps its end. `onText` hears it live, less the middle of any flood. */
export function stepLog(secrets: string[], onText: (text: string) => void): StepLog {
  const mask = maskSecrets(secrets);
  const tail = keepTail(LOG_BYTES);
  let sent = 0;
  let missed = 0;
  let second: NodeJS.Timeout | undefined;

  function catchUp(): void {
    clearTimeout(second);
    second = undefined;
    if (missed > 0)
      onText(missed > LOG_BYTES ? `\n[…]\n${tail.text()}` : Buffer.from(tail.text()).subarray(-missed).toString());
    sent = missed = 0;
  }

  function take(piece: Buffer): void {
    if (piece.length === 0) return;
    tail.push(piece);
    second ??= setTimeout(catchUp, 1000);
    if (sent > LIVE_BYTES_A_SECOND) missed += piece.length;
    else {
      sent += piece.length;
      onText(piece.toString());
    }
  }

  return {
    push: (chunk) => take(mask.push(chunk)),
    end() {
      take(mask.flush());
      catchUp();
      return { log: tail.text(), truncated: tail.truncated };
    },
  };
}
