import { homedir } from 'node:os';
import { join } from 'node:path';
import { WarmboxError } from '../api/errors.js';
import type { Mirrors } from '../api/options.js';
import { isDistributionHost } from '../guest/egress/apt-mirror.js';
import { readHostFile } from './host-file.js';

const APT_SOURCES = ['sources.list.d/debian.sources', 'sources.list.d/ubuntu.sources', 'sources.list'];

/** The value of the last line that matches, in the first file that has one. */
function setting(files: (string | undefined)[], line: RegExp): string | undefined {
  for (const file of files) {
    const value = file && [...readHostFile(file).matchAll(line)].at(-1)?.[1];
    if (value) return value;
  }
  return undefined;
}

function npmMirror(env: NodeJS.ProcessEnv, home: string): string | undefined {
  const files = [env.NPM_CONFIG_USERCONFIG ?? join(home, '.npmrc'), '/etc/npmrc', '/usr/local/etc/npmrc'];
  return env.NPM_CONFIG_REGISTRY || env.npm_config_registry || setting(files, /^\s*registry\s*=\s*["']?([^\s"']+)/gm);
}

function pypiMirror(env: NodeJS.ProcessEnv, home: string): string | undefined {
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const files = [env.PIP_CONFIG_FILE, join(config, 'pip/pip.conf'), join(home, '.pip/pip.conf'), '/etc/pip.conf'];
  return env.PIP_INDEX_URL || env.UV_DEFAULT_INDEX || setting(files, /^\s*index[-_]url\s*[=:]\s*(\S+)/gm);
}

function aptMirror(): string | undefined {
  const sources = APT_SOURCES.map((file) => readHostFile(`/etc/apt/${file}`)).join('\n');
  const first = /^(?:URIs:|deb(?:\s+\[[^\]]*\])?)\s+(https?:\S+)/m.exec(sources)?.[1];
  return first && URL.canParse(first) && !isDistributionHost(new URL(first).hostname) ? first : undefined;
}

function withoutCredentials(text: string | undefined): string | undefined {
  if (text === undefined || !URL.canParse(text)) return undefined;
  const { protocol, origin, pathname } = new URL(text);
  // A variable in the path stands for a token as likely as not.
  return /^https?:$/.test(protocol) && !pathname.includes('$%7B') ? origin + pathname : undefined;
}

/** The package mirrors that sandboxes use: those given, else the host's own. Never with a user, password or query. */
export function hostMirrors(explicit: Mirrors = {}, env: NodeJS.ProcessEnv = process.env): Mirrors {
  const home = env.HOME || homedir();
  const detect = { npm: () => npmMirror(env, home), pypi: () => pypiMirror(env, home), apt: aptMirror };
  const mirrors: Mirrors = {};
  for (const kind of ['npm', 'pypi', 'apt'] as const) {
    const url = withoutCredentials(explicit[kind] || detect[kind]());
    if (url) mirrors[kind] = url;
    else if (explicit[kind]) {
      const cure = `Give a whole one, such as https://mirror.example.com/${kind}/.`;
      throw new WarmboxError('INVALID_INPUT', `The ${kind} mirror is not an http or https URL. ${cure}`);
    }
  }
  return mirrors;
}
