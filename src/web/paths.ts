export const skillPath = (name: string): string => `/skills/${encodeURIComponent(name)}`;
export const draftPath = (name: string): string => `${skillPath(name)}/edit`;
export const appPath = (id: string): string => `/apps/${encodeURIComponent(id)}`;
export const appChatsPath = (app: string): string => `/chats?${new URLSearchParams({ app })}`;

/** The id is in the query because it is any text, and a path cannot hold "..". */
export function chatPath(app: string, id: string, focus?: { turn: string; step: string }): string {
  return `/chat?${new URLSearchParams({ app, id, ...focus })}`;
}

export function newChatId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return `chat-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}
