import { skillVariables } from '../setup/run-step.js';
import type { Sandbox } from '../setup/sandbox.js';
import { WORKSPACE } from '../wire/protocol.js';
import type { Session } from './session.js';

export function draftFolder(name: string): string {
  return `${WORKSPACE}/draft/${name}`;
}

/** What an entrypoint is given, so that the author can run it by hand as a turn would. */
export function draftVariables(name: string): Record<string, string> {
  return {
    ...skillVariables(name, draftFolder(name)),
    WARMBOX_ENV: '/tmp/warmbox-env',
    WARMBOX_ON_WAKE: '/tmp/warmbox-on-wake',
  };
}

/** Copies the skill's current version into a new draft's sandbox. */
export async function seedDraft({ ref, services }: Session, { guest }: Sandbox): Promise<void> {
  for (const { blob } of await services.library.resolve([ref.id])) {
    await guest.call('deploy', { path: draftFolder(ref.id) }, { input: services.store.blobs.read(blob) });
  }
  await guest.call('exec', {
    command: 'mkdir -p "$SKILL_DATA_DIR"',
    cwd: WORKSPACE,
    env: {},
    stdin: false,
    timeoutMs: 30_000,
  });
}
