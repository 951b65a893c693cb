import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Warmbox } from '../api/warmbox.js';
import { type McpTarget, openSession } from './session.js';

/** Serves one session on this process's stdin and stdout, and resolves when the client has gone. */
export async function serveMcpOverStdio(box: Warmbox, target: McpTarget): Promise<void> {
  const session = await openSession(box, target);
  try {
    const gone = new Promise<unknown>((resolve) => {
      process.stdin.once('end', resolve).once('close', resolve);
      process.stdout.on('error', resolve);
      session.server.onclose = () => resolve(undefined);
    });
    await session.server.connect(new StdioServerTransport());
    await gone;
  } finally {
    await session.close();
  }
}
