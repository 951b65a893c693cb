import { useSyncExternalStore } from 'react';
import { WarmboxError } from '../../api/errors.js';

let signedOut = false;
const changes = new EventTarget();

export function setSignedOut(value: boolean): void {
  signedOut = value;
  changes.dispatchEvent(new Event('change'));
}

function subscribe(listener: () => void): () => void {
  changes.addEventListener('change', listener);
  return () => changes.removeEventListener('change', listener);
}

export function useSignedOut(): boolean {
  return useSyncExternalStore(subscribe, () => signedOut);
}

async function changeSession(request: RequestInit): Promise<void> {
  const response = await fetch('/v1/session', request).catch((cause) => {
    throw new WarmboxError('SERVER_UNAVAILABLE', 'The server did not answer. Check that it is running.', { cause });
  });
  if (response.ok) return;
  if (response.status === 401) throw unknownKey();
  if (response.status === 403) throw new WarmboxError('FORBIDDEN', 'The server refused this. Use an admin key.');
  throw new WarmboxError('SERVER_UNAVAILABLE', `The server answered ${response.status}. Try again in a moment.`);
}

function unknownKey(): WarmboxError {
  return new WarmboxError('UNAUTHORIZED', 'That key is unknown or revoked. Check it, or create another.');
}

/** Trades a key for the cookie, so that the page never keeps the key. */
export async function signIn(key: string): Promise<void> {
  if (!/^[!-~]+$/.test(key)) throw unknownKey();
  await changeSession({ method: 'POST', headers: { authorization: `Bearer ${key}` } });
  setSignedOut(false);
}

export async function signOut(): Promise<void> {
  await changeSession({ method: 'DELETE' });
  location.assign('/');
}
