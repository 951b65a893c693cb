import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { type Chat, Warmbox } from 'warmbox';
import { publishSkills } from './fixtures.js';
import { startServer } from './http-servers.js';
import { type Report, runProgram, scratchFolder, sideBySide } from './measure.js';

const FLOOD = 'head -c 200M /dev/zero | tr "\\0" x';

async function withApp(box: Warmbox): Promise<Chat> {
  await box.apps.save({ id: 'app', startupScript: 'export MODE=fast', skills: await publishSkills(box, 1) });
  return box.chat('app', 'chat');
}

async function mcpClient(transport: Parameters<Client['connect']>[0]): Promise<Client> {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  return client;
}

export async function run(report: Report): Promise<void> {
  const [dataDir, cliDir] = [scratchFolder(), scratchFolder()];
  const forCli = await Warmbox.open({ dataDir: cliDir });
  await withApp(forCli).finally(() => forCli.close());
  const box = await Warmbox.open({ dataDir });
  const server = await startServer();
  const [embedded, remote] = [await withApp(box), await withApp(server.box)];
  const cli = ['dist/cli.cjs', '--data-dir', cliDir];
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } };
  const stdio = await mcpClient(
    new StdioClientTransport({
      command: process.execPath,
      args: [...cli, 'mcp', '--app', 'app'],
      env: { ...process.env },
    }),
  );
  const http = await mcpClient(
    new StreamableHTTPClientTransport(new URL(`${server.url}/v1/apps/app/mcp`), { requestInit }),
  );
  try {
    for (const [what, command, rounds] of [
      ['a turn and `echo hi`', 'echo hi', 60],
      ['a turn and 200 MB of output', FLOOD, 4],
    ] as const) {
      const turn = (chat: Chat) => async (): Promise<void> => {
        await chat.prepare();
        await chat.exec(command, { onOutput() {} });
      };
      const tool = (client: Client) => () => client.callTool({ name: 'sandbox_shell', arguments: { command } });
      const { library, ...others } = await sideBySide(
        {
          library: turn(embedded),
          HTTP: turn(remote),
          'MCP over stdio': tool(stdio),
          'MCP over HTTP': tool(http),
          'the command line, with a wake': () =>
            runProgram('sh', [
              '-c',
              '"$@" >/dev/null',
              '-',
              process.execPath,
              ...cli,
              'run',
              '--app',
              'app',
              '--chat',
              'chat',
              '--',
              command,
            ]),
        },
        { rounds, batch: Math.ceil(rounds / 6) },
      );
      for (const [way, figure] of Object.entries(others))
        report({ name: `${what}: ${way}`, figure, baseline: { name: 'the library', figure: library } });
    }
  } finally {
    await Promise.all([stdio.close(), http.close(), box.close()]);
    await server.stop();
  }
}
