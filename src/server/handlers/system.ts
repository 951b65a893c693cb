import type { EmbeddedWarmbox } from '../../warmbox/embedded.js';
import type { HandlersOf } from '../run-operation.js';
import type { Sessions } from '../sessions.js';

export function systemHandlers(box: EmbeddedWarmbox, sessions: Sessions): HandlersOf<'keys' | 'session' | 'system'> {
  return {
    'keys.create': (input) => box.keys.create(input),
    'keys.list': () => box.keys.list(),
    'keys.revoke': (_, { exchange }) => box.keys.revoke(exchange.param('key')),
    'session.start': async (_, { exchange }) => exchange.caller && sessions.start(exchange, exchange.caller.keyId),
    'session.end': async (_, { exchange }) => sessions.end(exchange),
    'system.info': () => box.info(),
    'system.overview': () => box.overview(),
    'system.gc': () => box.gc(),
    async 'system.health'() {
      await box.hosting.checkHealth();
      return { status: 'ok' };
    },
  };
}
