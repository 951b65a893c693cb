import type { Variables } from '../../../api/chat.js';
import { HOME } from '../../../wire/protocol.js';
import { SYSTEM_PATH } from './host.js';

/** Away from Node's own folder, where `npm install -g npm` would destroy the npm that is running. */
export const NPM_PREFIX = '/opt/npm';

/** The guest's environment, which workloads inherit. Nothing in it comes from the host's. */
export function guestEnvironment(nodePrefix: string): Variables {
  const nodeFolder = nodePrefix.startsWith('/usr') ? [] : [`${nodePrefix}/bin`];
  return {
    PATH: [`${HOME}/.local/bin`, `${NPM_PREFIX}/bin`, ...nodeFolder, SYSTEM_PATH].join(':'),
    HOME,
    USER: 'root',
    LOGNAME: 'root',
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DEBIAN_FRONTEND: 'noninteractive',
  };
}

/** What workloads get on top of that. */
export function workloadEnvironment(): Variables {
  return { NPM_CONFIG_GLOBALCONFIG: '/etc/npmrc', NODE_PATH: `${NPM_PREFIX}/lib/node_modules` };
}
