import type { Draft } from '../../api/chat.js';
import type { Skills } from '../../api/warmbox.js';
import { downloadHeaders } from '../replies.js';
import type { Call, HandlersOf } from '../run-operation.js';

const nameOf = ({ exchange }: Call): string => exchange.param('skill');

/** A source is always bytes here: a caller never names a path or a URL for the server to read. */
export function skillHandlers(skills: Skills): HandlersOf<'skills' | 'draft'> {
  const draftOf = (call: Call): Promise<Draft> => skills.edit(nameOf(call));
  return {
    'skills.publish': ({ fileName, ...options }, { upload, exchange: { signal } }) =>
      skills.publish({ fileName, data: upload() }, { ...options, signal }),
    'skills.check': ({ fileName, data, ...options }, { content, onEvent, exchange: { signal } }) =>
      skills.check({ fileName, data: content(data) }, { ...options, onEvent, signal }),
    'skills.list': (page) => skills.list(page),
    'skills.create': (options, call) => skills.create(nameOf(call), options),
    'skills.get': (_, call) => skills.get(nameOf(call)),
    'skills.remove': (_, call) => skills.remove(nameOf(call)),
    'skills.versions': (_, call) => skills.versions(nameOf(call)),
    'skills.use': ({ versionId }, call) => skills.use(nameOf(call), versionId),
    'skills.diff': ({ a, b }, call) => skills.diff(nameOf(call), a, b),
    async 'skills.export'({ versionId, layout }, call) {
      const zip = await skills.export(nameOf(call), versionId, { layout });
      const headers = { ...downloadHeaders(`${nameOf(call)}.zip`), 'content-length': zip.length };
      call.exchange.response.writeHead(200, headers).end(zip);
    },
    'skills.edit': async (_, call) => ({ name: (await draftOf(call)).name }),
    'draft.check': async (options, call) =>
      (await draftOf(call)).check({ ...options, onEvent: call.onEvent, signal: call.exchange.signal }),
    'draft.publish': async (options, call) => (await draftOf(call)).publish(options),
    'draft.discard': async (_, call) => (await draftOf(call)).discard(),
  };
}
