import { isIPv6 } from 'node:net';
import { toWarmboxError } from '../api/errors.js';
import { parseInput } from '../api/parse-input.js';
import type { Keys } from '../api/warmbox.js';
import type { EmbeddedWarmbox } from '../warmbox/embedded.js';
import { openWarmbox } from '../warmbox/open.js';
import { type Listener, listen } from './listen.js';
import { logRequest, openLog } from './log.js';
import { McpRoute } from './mcp-route.js';
import { Metrics } from './metrics.js';
import { type ServeOptions, serverSettingsSchema } from './options.js';
import { sendError, statusOfCode } from './replies.js';
import { createRouter } from './router.js';
import { Sessions } from './sessions.js';

export type { ServeOptions } from './options.js';

export type RunningServer = {
  url: string;
  box: EmbeddedWarmbox;
  /** The admin's key that this start made, because there was none. Nothing shows it again. */
  firstKey?: string;
  /** Signs one browser in to the console, once. */
  signInUrl: string;
  /** Lets requests in flight finish, then puts every sandbox to sleep. */
  close(): Promise<void>;
};

function localUrl(host: string, port: number): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

async function adminKey(keys: Keys): Promise<{ id: string; key?: string }> {
  const live = (await keys.list()).find((key) => !key.app && !key.revokedAt);
  return live ?? keys.create({ name: 'first key' });
}

export async function serve(options: ServeOptions = {}): Promise<RunningServer> {
  const { log: logTarget = true, ...given } = options;
  const settings = parseInput(serverSettingsSchema, given, 'options');
  const openOptions = Object.entries(given).filter(([name]) => !(name in serverSettingsSchema.shape));
  const log = openLog(logTarget);
  const { logger } = log;
  const box = await openWarmbox({
    ...Object.fromEntries(openOptions),
    spares: options.spares ?? (process.env.WARMBOX_SPARES ? undefined : 1),
    onBackgroundError: options.onBackgroundError ?? ((err) => logger.error({ err }, 'background work failed')),
  }).catch((error) => {
    log.close();
    throw error;
  });
  const sessions = new Sessions(box, settings.publicUrl);
  const metrics = new Metrics(box.hosting);
  const mcp = new McpRoute(box);
  const route = createRouter({ box, settings, sessions, metrics, mcp });
  let listener: Listener | undefined;
  let closing: Promise<void> | undefined;

  async function shutDown(): Promise<void> {
    try {
      await listener?.drain();
      await mcp.close();
    } finally {
      await box.close();
      log.close();
    }
  }

  try {
    listener = await listen(settings, async (exchange) => {
      const { response } = exchange;
      try {
        await route(exchange);
      } catch (thrown) {
        const error = toWarmboxError(thrown);
        exchange.errorCode = error.code;
        if (statusOfCode[error.code] >= 500)
          logger.error({ operation: exchange.operation, err: error }, 'request failed');
        if (response.statusCode !== 101) sendError(response, error);
      }
      const durationMs = performance.now() - exchange.startedAt;
      metrics.countRequest(exchange.operation, response.statusCode, durationMs);
      logRequest(logger, exchange, response.statusCode, durationMs);
    });
    const url = localUrl(settings.host, listener.port);
    const publicUrl = settings.publicUrl ?? url;
    await box.hosting.advertise({ url: settings.advertiseUrl ?? url, publicUrl });
    // Last, so that a start that fails does not make a key and lose it.
    const { id, key } = await adminKey(box.keys);
    return {
      url,
      box,
      firstKey: key,
      signInUrl: `${publicUrl}/signin?token=${sessions.createSignInToken(id)}`,
      close() {
        closing ??= shutDown();
        return closing;
      },
    };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
