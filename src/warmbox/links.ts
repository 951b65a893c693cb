import { timingSafeEqual } from 'node:crypto';
import { posix } from 'node:path';
import type { Files } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import { type LinkOptions, linkSettingsSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import { DRAFT_APP } from '../chats/chat-ref.js';
import { type ChatRef, findChat } from '../store/chats.js';
import type { Core } from './core.js';
import { draftOf } from './drafts.js';

type Claim = [app: string, id: string, chatKey: string, path: string, expiresAt: number];

export function sameText(a: string, b: string): boolean {
  const [first, second] = [Buffer.from(a), Buffer.from(b)];
  return first.length === second.length && timingSafeEqual(first, second);
}

export async function makeLink(core: Core, ref: ChatRef, path: string, options: LinkOptions = {}): Promise<string> {
  const { expiresInSeconds } = parseInput(linkSettingsSchema, options, 'options');
  await (await core.localChat(ref).files.stream(path)).cancel();
  const { alive } = await core.owner.survey();
  const base = [alive.get(core.owner.id), ...alive.values()].find((owner) => owner?.publicUrl)?.publicUrl;
  if (!base) {
    throw new WarmboxError(
      'SERVER_UNAVAILABLE',
      'A link needs a server to answer it. Run "warmbox serve" on this data folder, or read the file instead.',
    );
  }
  const chatKey = (await findChat(core.store.db, ref))?.key ?? '';
  const claim: Claim = [ref.app, ref.id, chatKey, path, Date.now() + expiresInSeconds * 1000];
  const body = Buffer.from(JSON.stringify(claim)).toString('base64url');
  return `${base.replace(/\/$/, '')}/v1/links/${body}.${core.vault.sign('link', body)}/${encodeURIComponent(posix.basename(path))}`;
}

export async function openLink(core: Core, token: string): Promise<{ files: Files; path: string }> {
  const [body = '', signature = ''] = token.split(/\.(.*)/s);
  if (!sameText(signature, core.vault.sign('link', body)))
    throw new WarmboxError('FORBIDDEN', 'This link is not valid. Ask for a new one.');
  const [app, id, chatKey, path, expiresAt]: Claim = JSON.parse(Buffer.from(body, 'base64url').toString());
  if (Date.now() > expiresAt) throw new WarmboxError('FORBIDDEN', 'This link has expired. Ask for a new one.');
  const row = await findChat(core.store.db, { app, id });
  // A link must neither bring a removed chat back nor open a later one with the same id.
  if (row?.key !== chatKey || (row.sandbox === null && row.archive === null)) {
    throw new WarmboxError('NOT_FOUND', "This link's chat has been cleared or removed, and the file with it.");
  }
  return { files: (app === DRAFT_APP ? draftOf(core, id) : core.chat(app, id)).files, path };
}
