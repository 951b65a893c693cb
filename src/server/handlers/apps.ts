import type { Apps } from '../../api/warmbox.js';
import type { HandlersOf } from '../run-operation.js';

export function appHandlers(apps: Apps): HandlersOf<'apps'> {
  return {
    'apps.save': (app) => apps.save(app),
    'apps.preview': (app) => apps.preview(app),
    'apps.list': (page) => apps.list(page),
    'apps.get': (_, { exchange }) => apps.get(exchange.param('app')),
    'apps.remove': (_, { exchange }) => apps.remove(exchange.param('app')),
    'apps.status': (_, { exchange }) => apps.status(exchange.param('app')),
    'apps.warm': (_, { exchange }) => apps.warm(exchange.param('app'), { signal: exchange.signal }),
  };
}
