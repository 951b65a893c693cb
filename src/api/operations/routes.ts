// Where each operation lives. This half of the table holds no schema, so that clients do not load zod.
const SKILL = '/v1/skills/{skill}';
const APP = '/v1/apps/{app}';
export const CHAT = `${APP}/chats/{chat}`;
const DRAFT = `${SKILL}/draft`;
const PROCESS = `${CHAT}/processes/{process}`;

export type Route = { method: 'GET' | 'POST' | 'PUT' | 'DELETE'; paths: string[] };

const at = (method: Route['method'], ...paths: string[]): Route => ({ method, paths });
const inWorkspace = (method: Route['method'], path: string): Route => at(method, CHAT + path, DRAFT + path);

export const routes = {
  'skills.publish': at('POST', '/v1/skills'),
  'skills.list': at('GET', '/v1/skills'),
  'skills.check': at('POST', '/v1/checks'),
  'skills.create': at('POST', SKILL),
  'skills.get': at('GET', SKILL),
  'skills.remove': at('DELETE', SKILL),
  'skills.versions': at('GET', `${SKILL}/versions`),
  'skills.use': at('PUT', `${SKILL}/current`),
  'skills.diff': at('GET', `${SKILL}/diff`),
  'skills.export': at('GET', `${SKILL}/export`),
  'skills.edit': at('PUT', DRAFT),
  'draft.check': at('POST', `${DRAFT}/check`),
  'draft.publish': at('POST', `${DRAFT}/publish`),
  'draft.discard': at('DELETE', DRAFT),

  'apps.save': at('POST', '/v1/apps'),
  'apps.list': at('GET', '/v1/apps'),
  'apps.preview': at('POST', '/v1/previews'),
  'apps.get': at('GET', APP),
  'apps.remove': at('DELETE', APP),
  'apps.status': at('GET', `${APP}/status`),
  'apps.warm': at('POST', `${APP}/warm`),

  'chats.list': at('GET', '/v1/chats'),
  'chats.adHoc': at('POST', '/v1/chats'),
  'chat.prepare': at('POST', `${CHAT}/prepare`),
  'chat.endTurn': at('POST', `${CHAT}/end-turn`),
  'chat.send': at('POST', `${CHAT}/messages`),
  'chat.messages': at('GET', `${CHAT}/messages`),
  'chat.history': at('GET', `${CHAT}/history`),
  'chat.state': at('GET', `${CHAT}/state`),
  'chat.fetch': at('POST', `${CHAT}/fetch`),
  'chat.sleep': at('POST', `${CHAT}/sleep`),
  'chat.reclaim': at('POST', `${CHAT}/reclaim`),
  'chat.clear': at('POST', `${CHAT}/clear`),
  'chat.remove': at('DELETE', CHAT),
  'chat.spawn': at('POST', `${CHAT}/processes`),
  'process.logs': at('GET', `${PROCESS}/logs`),
  'process.write': at('POST', `${PROCESS}/stdin`),
  'process.wait': at('POST', `${PROCESS}/wait`),
  'process.kill': at('POST', `${PROCESS}/kill`),

  'workspace.exec': inWorkspace('POST', '/exec'),
  'workspace.terminal': inWorkspace('GET', '/terminal'),
  'files.read': inWorkspace('GET', '/file'),
  'files.write': inWorkspace('PUT', '/file'),
  'files.remove': inWorkspace('DELETE', '/file'),
  'files.list': inWorkspace('GET', '/files'),
  'files.url': inWorkspace('POST', '/links'),
  'links.open': at('GET', '/v1/links/{token}/{fileName}'),

  'keys.create': at('POST', '/v1/keys'),
  'keys.list': at('GET', '/v1/keys'),
  'keys.revoke': at('DELETE', '/v1/keys/{key}'),
  'session.start': at('POST', '/v1/session'),
  'session.end': at('DELETE', '/v1/session'),
  'system.info': at('GET', '/v1/info'),
  'system.overview': at('GET', '/v1/overview'),
  'system.gc': at('POST', '/v1/gc'),
  'system.health': at('GET', '/health'),
};

export type OperationName = keyof typeof routes;
export type PathParams = Record<string, string>;

// URL parsers drop the segments "", "." and "..", however they are percent-encoded, so those get a leading "~".
export function escapeSegment(text: string): string {
  return /^~*\.{0,2}$/.test(text) ? `~${text}` : text;
}

export function unescapeSegment(segment: string): string {
  return /^~+\.{0,2}$/.test(segment) ? segment.slice(1) : segment;
}
