import { readIfThere } from '../host.js';
import { namesIn } from '../processes.js';

/** The distribution's own. A third party's may need a login, or hold a token anywhere in its address. */
const SOURCE_FILES = [
  '/etc/apt/sources.list',
  '/etc/apt/sources.list.d/debian.sources',
  '/etc/apt/sources.list.d/ubuntu.sources',
  '/etc/apt/sources.list.d/official-package-repositories.list',
];
const INDEXES = '/var/lib/apt/lists';

/** A list of sources without its comments, and without the entries whose address holds a login or a query. */
export function withoutCredentials(text: string): string {
  const bare = text.replaceAll('\r', '').replace(/^[ \t]*#.*\n?|[ \t]+#.*/gm, '');
  const separator = /^URIs:/im.test(bare) ? '\n\n' : '\n';
  const entries = bare.split(separator).filter((entry) => entry.trim() && !/:\/\/\S*[@?]/.test(entry));
  return entries.map((entry) => `${entry.trim()}${separator}`).join('');
}

/** The sources for a sandbox, and the host's indexes of them, with which `apt-get install` needs no update first. */
export function aptSources(): { files: Record<string, string>; indexes: string[] } {
  const files: Record<string, string> = {};
  const paths = [...SOURCE_FILES];
  for (const path of paths) {
    const text = withoutCredentials(readIfThere(path));
    if (!text || path in files) continue;
    files[path] = text;
    for (const [, list = ''] of text.matchAll(/mirror\+file:\/*(\/etc\/apt\/[\w-][\w/-]*\.\w+)/g)) paths.push(list);
  }
  const prefixes = [
    ...Object.values(files)
      .join('\n')
      .matchAll(/(?:https?:\/\/|mirror\+file:(?:\/\/)?)(\S+?)\/?(?=\s)/g),
  ].map(([, place = '']) => `${place.replaceAll('/', '_')}_dists_`);
  const names = namesIn(INDEXES).filter((name) => prefixes.some((prefix) => name.startsWith(prefix)));
  files['/etc/apt/apt.conf.d/01host'] = hostSettings();
  return { files, indexes: names.map((name) => `${INDEXES}/${name}`) };
}

/** How the host reads its sources: a frozen mirror needs its dates unchecked. Proxies and hooks stay behind. */
function hostSettings(): string {
  const folder = '/etc/apt/apt.conf.d';
  const text = namesIn(folder)
    .map((name) => readIfThere(`${folder}/${name}`))
    .join('\n');
  const settings = text.match(/^Acquire::(Check-Valid-Until|Check-Date|Retries|GzipIndexes) "\w+";/gm) ?? [];
  return settings.map((line) => `${line}\n`).join('');
}
