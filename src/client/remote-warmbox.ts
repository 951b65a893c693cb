import type { Warmbox } from '../api/warmbox.js';
import { Remote } from './remote.js';
import { remoteChat } from './remote-chat.js';
import { remoteSkills } from './remote-skills.js';
import type { Transport } from './transport.js';

export function remoteWarmbox(transport: Transport): Warmbox {
  const remote = new Remote(transport);
  return {
    skills: remoteSkills(remote),
    apps: {
      save: (app) => remote.call('apps.save', {}, app),
      preview: (app) => remote.call('apps.preview', {}, app),
      get: (app) => remote.call('apps.get', { app }, {}),
      list: (page = {}) => remote.call('apps.list', {}, page),
      status: (app) => remote.call('apps.status', { app }, {}),
      warm: (app, { signal } = {}) => remote.call('apps.warm', { app }, {}, { signal }),
      remove: (app) => remote.run('apps.remove', { app }, {}),
    },
    chats: {
      list: (query = {}) => remote.call('chats.list', {}, query),
      async adHoc(settings, id) {
        const chat = await remote.call('chats.adHoc', {}, { settings, id });
        return remoteChat(remote, chat.app, chat.id);
      },
    },
    keys: {
      create: (input = {}) => remote.call('keys.create', {}, input),
      list: () => remote.call('keys.list', {}, {}),
      revoke: (key) => remote.run('keys.revoke', { key }, {}),
    },
    chat: (app, id) => remoteChat(remote, app, id),
    info: () => remote.call('system.info', {}, {}),
    overview: () => remote.call('system.overview', {}, {}),
    gc: () => remote.call('system.gc', {}, {}),
    close: async () => remote.close(),
  };
}
