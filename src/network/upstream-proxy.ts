import ipaddr from 'ipaddr.js';
import { WarmboxError } from '../api/errors.js';
import { canonicalHost, ipFamily, isInRange } from './addresses.js';

function isExempt(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValidCIDR(entry)) return ipFamily(host) !== 0 && isInRange(ipaddr.parse(host), entry);
  const [, written = '', digits] = ipFamily(entry) ? ['', entry] : (/^\*?\.?(.*?)(?::(\d+))?$/.exec(entry) ?? []);
  const exempt = canonicalHost(written);
  if (exempt === undefined || (digits !== undefined && Number(digits) !== port)) return false;
  return host === exempt || host.endsWith(`.${exempt}`);
}

/** The proxy through which the host itself would reach this destination, by `HTTP(S)_PROXY` and `NO_PROXY`. */
export function upstreamProxy(env: NodeJS.ProcessEnv, host: string, port: number): URL | undefined {
  const plain = env.http_proxy || env.HTTP_PROXY;
  const secure = env.https_proxy || env.HTTPS_PROXY;
  const proxy = port === 80 ? plain || secure : secure || plain;
  if (!proxy) return undefined;
  const exemptions = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/);
  if (exemptions.some((entry) => isExempt(entry, host, port))) return undefined;
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  // Not quoted: it may hold a password, and the sandbox reads this.
  throw new WarmboxError('INVALID_INPUT', "The host's HTTP(S)_PROXY is not an http or https URL. Set it to one.");
}
