import type { Command } from 'commander';
import { examples } from '../flags.js';
import { whenStopped } from '../interrupt.js';
import { withSession } from '../session.js';

export function addCommands(program: Command): void {
  program
    .command('mcp')
    .description("serve an app's sandbox tools and skills to an MCP client, over stdio")
    .requiredOption('-a, --app <id>', 'the saved app')
    .option('-c, --chat <id>', 'keep the sandbox between connections, as this chat')
    .addHelpText('after', examples('warmbox mcp --app analyst --chat my-editor'))
    .action((target: { app: string; chat?: string }, command: Command) =>
      withSession(command, async ({ box }) => {
        const { serveMcpOverStdio } = await import('../../mcp/stdio.js');
        // A client ends the session by closing stdin; a signal is given the same orderly end.
        whenStopped().then(() => process.stdin.destroy());
        await serveMcpOverStdio(box, target);
      }),
    );
}
