import { existsSync, readdirSync } from 'node:fs';
import { readHostFile } from './host-file.js';

/** Where drivers place `hostCaBundle()` in a sandbox. */
export const CA_BUNDLE_PATH = '/etc/ssl/certs/ca-certificates.crt';

const SYSTEM_BUNDLES = [CA_BUNDLE_PATH, '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/ca-bundle.pem'];
const ADDED_FOLDERS = ['/usr/local/share/ca-certificates', '/etc/pki/ca-trust/source/anchors'];
const BUNDLE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'];

function namedBundles(env: NodeJS.ProcessEnv): string[] {
  return BUNDLE_VARIABLES.flatMap((name) => env[name] || []);
}

/** The certificates that the host trusts, and nothing else from those files: one may hold a private key too. */
export function hostCaBundle(env: NodeJS.ProcessEnv = process.env): string {
  const system = SYSTEM_BUNDLES.find((path) => existsSync(path));
  const texts = [...new Set([system ?? [], namedBundles(env)].flat())].map(readHostFile);
  if (system === undefined) texts.push(...process.getBuiltinModule('node:tls').rootCertificates);
  const text = texts.join('\n').replaceAll('\r', '');
  const certificates = text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return `${[...new Set(certificates)].join('\n')}\n`;
}

/** Whether the host trusts authorities of its own, beside the public ones that every program knows. */
export function hostAddsAuthorities(env: NodeJS.ProcessEnv = process.env): boolean {
  return namedBundles(env).length > 0 || ADDED_FOLDERS.some((path) => existsSync(path) && readdirSync(path).length > 0);
}
