import type { Command } from 'commander';
import { WarmboxError } from '../../api/errors.js';
import type { ModelOptions } from '../../api/options.js';
import { examples, numeric, repeated } from '../flags.js';
import { catchSignals, whenStopped } from '../interrupt.js';
import { print, tell, write } from '../print.js';
import { localOptions, wantsJson } from '../session.js';

type ModelFlags = { modelUrl?: string; model?: string };
type ServeFlags = ModelFlags & {
  host?: string;
  port?: number;
  publicUrl?: string;
  advertiseUrl?: string;
  allowHost?: string[];
  allowOrigin?: string[];
  requestsPerSecond?: number;
  maxUploadMb?: number;
  drainSeconds?: number;
  spares?: number;
  maxAwake?: number;
  quiet?: boolean;
};

function modelOf(flags: ModelFlags): ModelOptions | undefined {
  if (flags.modelUrl === undefined && flags.model === undefined) return undefined;
  const url = flags.modelUrl ?? process.env.WARMBOX_MODEL_URL;
  const name = flags.model ?? process.env.WARMBOX_MODEL;
  if (url && name) return { url, name };
  throw new WarmboxError('INVALID_INPUT', 'A model needs its endpoint and its name. Give --model-url and --model.');
}

async function serveUntilStopped(flags: ServeFlags, command: Command): Promise<void> {
  const { modelUrl, model, allowHost: allowedHosts, allowOrigin: allowedOrigins, quiet, ...settings } = flags;
  const options = { ...localOptions(command), ...settings, model: modelOf(flags), allowedHosts, allowedOrigins };
  const { serve } = await import('../../server/serve.js');
  catchSignals();
  const { url, signInUrl, firstKey, close } = await serve({ ...options, log: !quiet });
  // One line, so that a parent process can read it while the server runs on.
  if (wantsJson(command)) write('stdout', `${JSON.stringify({ url, signInUrl, firstKey })}\n`);
  else {
    print(`warmbox is serving at ${url}`, 'bold');
    if (firstKey) print(`Your API key, shown only now: ${firstKey}`);
    print(`Open the console, by a link that works once: ${signInUrl}`);
  }
  await whenStopped();
  if (!wantsJson(command)) tell('Finishing the calls in progress. Ctrl-C again stops at once.', 'dim');
  await close();
}

export function addCommands(program: Command): void {
  program
    .command('serve')
    .summary('serve the HTTP API, MCP and the web console')
    .description(
      'Serve the HTTP API, MCP and the web console. The first start prints an API key. SIGTERM or Ctrl-C lets the ' +
        'calls in progress finish.',
    )
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('-p, --port <port>', 'the port to listen on; 0 takes a free one (default: 7070)', numeric)
    .option('--public-url <url>', 'how users reach this server, for links')
    .option('--advertise-url <url>', 'how other replicas reach this server')
    .option('--allow-host <name>', 'another name to accept in the Host header (repeatable)', repeated)
    .option('--allow-origin <url>', 'another site whose pages may call the API (repeatable)', repeated)
    .option('--requests-per-second <count>', 'the rate limit for each key', numeric)
    .option('--max-upload-mb <size>', 'the largest upload', numeric)
    .option('--drain-seconds <seconds>', 'how long a shutdown waits for calls in progress', numeric)
    .option('--model-url <url>', 'an OpenAI-compatible endpoint, with its key in WARMBOX_MODEL_API_KEY')
    .option('--model <name>', 'the model that answers in chats')
    .option('--spares <count>', 'spares for an app that does not say (default: 1)', numeric)
    .option('--max-awake <count>', 'the most sandboxes to keep awake', numeric)
    .option('-q, --quiet', 'write no request log')
    .addHelpText(
      'after',
      examples(
        'warmbox serve',
        'warmbox serve --model-url http://127.0.0.1:8080/v1 --model qwen3',
        'warmbox serve --host 0.0.0.0 --public-url https://warmbox.example.com',
      ),
    )
    .action(serveUntilStopped);
}
