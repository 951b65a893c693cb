import type { Terminal } from '../api/chat.js';
import { terminalSizeSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import { maskSecrets } from '../sandbox/output.js';
import { streamOfCall } from '../setup/stream-of-call.js';
import { pathIn, secretsOf, turnEnvironment } from './command.js';
import type { Session } from './session.js';
import { ready } from './turn.js';

const HANGUP_EXIT_CODE = 129;
// What may be the start of a secret is held back this long: for ever would swallow the echo of typing.
const HOLD_MS = 40;

function masking(secrets: string[]): TransformStream<Uint8Array, Uint8Array> {
  const mask = maskSecrets(secrets);
  let timer: NodeJS.Timeout | undefined;
  const send = (controller: TransformStreamDefaultController<Uint8Array>, piece: Buffer): void => {
    if (piece.length > 0 && controller.desiredSize !== null) controller.enqueue(piece);
  };
  return new TransformStream({
    transform(chunk, controller) {
      clearTimeout(timer);
      send(controller, mask.push(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)));
      timer = setTimeout(() => {
        try {
          send(controller, mask.flush());
        } catch {
          // Its reader has gone.
        }
      }, HOLD_MS);
    },
    flush(controller) {
      clearTimeout(timer);
      send(controller, mask.flush());
    },
  });
}

async function* untilEnded(output: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* output;
  } catch {
    // Closing a terminal, or its sandbox, is how its output ends.
  }
}

export async function openTerminal(session: Session, size: { cols: number; rows: number }): Promise<Terminal> {
  const place = await ready(session, 'commands');
  const secrets = secretsOf(session.turn, place);
  const params = { cwd: pathIn(session), env: turnEnvironment(session.turn), ...size };
  const { call, stream, begun } = streamOfCall(place.sandbox.guest, 'terminal', params);
  await begun;
  const exited = call.result.then(
    ({ exitCode }) => exitCode,
    () => HANGUP_EXIT_CODE,
  );
  return {
    output: untilEnded(secrets.length > 0 ? stream.pipeThrough(masking(secrets)) : stream),
    exited,
    write: (data) => call.write(typeof data === 'string' ? Buffer.from(data) : data),
    resize: (cols, rows) => call.note(parseInput(terminalSizeSchema, { cols, rows }, 'terminal size')),
    async close() {
      call.cancel();
      await exited;
    },
  };
}
