import type { ChatRef } from '../store/chats.js';

/** The app of drafts: a draft is a chat whose id is its skill's name. */
export const DRAFT_APP = '_draft';

export function hasOwnSettings({ app }: ChatRef): boolean {
  return app.startsWith('_');
}

/** The id under which the chat's settings are saved. */
export function settingsIdOf(ref: ChatRef): string {
  return hasOwnSettings(ref) ? `${ref.app}/${ref.id}` : ref.app;
}
