import type { Variables } from '../../../api/chat.js';

/** Where a container has the runtime image's folder of the same name, read-only. */
export const RUNTIME_FOLDER = '/.warmbox';

export const NODE_COMMAND = [
  `${RUNTIME_FOLDER}/guest`,
  '--library-path',
  `${RUNTIME_FOLDER}/lib`,
  `${RUNTIME_FOLDER}/lib/engine`,
];

/** `attach` serves stdin and stdout and ends with them; `listen` outlives its connections, each made by a `join`. */
export function guestCommand(mode: 'attach' | 'listen' | 'join'): string[] {
  return [...NODE_COMMAND, '--v8-pool-size=1', `${RUNTIME_FOLDER}/guest.cjs`, mode];
}

/** So that ordinary installs work as typed in any image. */
export const CONTAINER_ENV: Variables = {
  DEBIAN_FRONTEND: 'noninteractive',
  PIP_BREAK_SYSTEM_PACKAGES: '1',
  PIP_ROOT_USER_ACTION: 'ignore',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  NPM_CONFIG_UPDATE_NOTIFIER: 'false',
  NPM_CONFIG_FUND: 'false',
};

/** All that root keeps: what package managers need to own files and to switch users. */
export const CAPABILITIES = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'SETGID',
  'SETUID',
  'NET_BIND_SERVICE',
];
