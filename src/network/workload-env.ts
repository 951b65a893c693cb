import type { Variables } from '../api/chat.js';
import type { Mirrors } from '../api/options.js';
import { PROXY_PORT } from '../guest/egress/ports.js';
import { CA_BUNDLE_PATH, hostAddsAuthorities } from './host-trust.js';

const PROXY = `http://127.0.0.1:${PROXY_PORT}`;
const OWN_SERVERS = 'localhost,127.0.0.1,::1,0.0.0.0';

let addsAuthorities: boolean | undefined;

/** The variables that point a sandbox's programs at the guest's proxy, the host's authorities and the mirrors. */
export function workloadEnv({ npm, pypi }: Mirrors): Variables {
  addsAuthorities ??= hostAddsAuthorities();
  return {
    HTTP_PROXY: PROXY,
    HTTPS_PROXY: PROXY,
    NO_PROXY: OWN_SERVERS,
    http_proxy: PROXY,
    https_proxy: PROXY,
    no_proxy: OWN_SERVERS,
    SSL_CERT_FILE: CA_BUNDLE_PATH,
    REQUESTS_CA_BUNDLE: CA_BUNDLE_PATH,
    PIP_CERT: CA_BUNDLE_PATH,
    // It slows every start of Node, so only where Node's own list would not do.
    ...(addsAuthorities && { NODE_EXTRA_CA_CERTS: CA_BUNDLE_PATH }),
    ...(npm && { NPM_CONFIG_REGISTRY: npm, YARN_NPM_REGISTRY_SERVER: npm }),
    ...(pypi && { PIP_INDEX_URL: pypi, UV_DEFAULT_INDEX: pypi }),
    ...(pypi?.startsWith('http:') && { PIP_TRUSTED_HOST: new URL(pypi).host }),
  };
}
