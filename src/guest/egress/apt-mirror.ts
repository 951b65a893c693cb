export function isDistributionHost(host: string): boolean {
  return /\.(?:debian\.org|ubuntu\.com)$/.test(host);
}

/**
 * Where a request for the distribution's own archive goes instead. `mirror` is a site's root, or its copy of one
 * archive; if that is named after its distribution, the security archive is taken to lie beside it.
 */
export function aptMirrorUrl(url: URL, mirror: string): string | undefined {
  const [, distribution, variant = '', file] =
    /^\/(debian|ubuntu)(-[a-z]+)?(\/(?:dists|pool)\/.*)$/.exec(url.pathname) ?? [];
  if (file === undefined || !isDistributionHost(url.hostname)) return undefined;
  const { origin, pathname, host } = new URL(mirror);
  if (host === url.host) return undefined;
  const path = pathname.replace(/\/+$/, '');
  const [, parent, named] = /^(.*)\/(debian|ubuntu)(?:-ports)?$/.exec(path) ?? [];
  if (path === '' || named === distribution) return `${origin}${parent ?? ''}${url.pathname}`;
  return named === undefined && variant !== '-security' ? `${origin}${path}${file}` : undefined;
}
