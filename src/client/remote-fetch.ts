import type { Chat } from '../api/chat.js';
import type { PathParams } from '../api/operations/routes.js';
import { FETCH_HEADER, type FetchReplyHead } from '../api/operations/wire.js';
import { requestOf } from '../api/request-of.js';
import type { Remote } from './remote.js';

const statusesWithoutBody = [204, 205, 304];

export function remoteFetch(remote: Remote, at: PathParams): Chat['fetch'] {
  return async (port, target = '/', init = undefined) => {
    const request = requestOf(target, init);
    const { pathname, search } = new URL(request.url);
    const head = { method: request.method, path: pathname + search, headers: [...request.headers] };
    const { reply, body } = await remote.download(
      'chat.fetch',
      at,
      { port },
      {
        // Firefox has no `request.body`.
        upload: request.body === null ? '' : (request.body ?? (await request.blob())),
        headers: { [FETCH_HEADER]: encodeURIComponent(JSON.stringify(head)) },
        // A Request's own signal stops following its source once the Request is collected.
        signal: init?.signal ?? (typeof target === 'string' ? undefined : target.signal),
      },
    );
    const replyHead: FetchReplyHead = JSON.parse(decodeURIComponent(reply.header(FETCH_HEADER) ?? '{}'));
    if (!statusesWithoutBody.includes(replyHead.status)) return new Response(body, replyHead);
    await body.cancel();
    return new Response(null, replyHead);
  };
}
