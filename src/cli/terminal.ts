import { Writable } from 'node:stream';
import type { Workspace } from '../api/chat.js';
import { stop, stopped, whenStopped } from './interrupt.js';
import { passThrough } from './pass-through.js';
import { printJson, write } from './print.js';
import type { Session } from './session.js';

function screenSize(): { cols: number; rows: number } {
  const { columns, rows } = process.stdout;
  return { cols: Math.min(columns || 80, 1000), rows: Math.min(rows || 24, 1000) };
}

async function attach(workspace: Workspace): Promise<void> {
  const terminal = await workspace.terminal(screenSize());
  const resize = (): void => {
    const { cols, rows } = screenSize();
    terminal.resize(cols, rows);
  };
  const keys = new Writable({
    write(data: Buffer, _encoding, done) {
      // Keys that are typed as the shell exits have nowhere to go.
      const next = (): void => done();
      terminal.write(data).then(next, next);
    },
  });
  const relayOutput = async (): Promise<number> => {
    for await (const data of terminal.output) await write('stdout', data);
    return terminal.exited;
  };

  process.stdout.on('resize', resize);
  // The window was closed.
  process.stdin.on('error', () => stop('SIGHUP'));
  process.stdin.setRawMode(true).pipe(keys);
  try {
    process.exitCode = (await Promise.race([relayOutput(), whenStopped()])) ?? stopped.exitCode;
  } finally {
    process.stdin.unpipe(keys).setRawMode(false);
    process.stdout.off('resize', resize);
    await terminal.close();
  }
}

/** An interactive shell on a terminal. Otherwise stdin is run as a script. */
export async function openShell(session: Session, workspace: Workspace): Promise<void> {
  if (process.stdin.isTTY) return attach(workspace);
  const result = await passThrough(session, workspace, 'bash');
  if (session.json) printJson(result);
}
