/** The guest's HTTP proxy: below the ephemeral range, and no common server's. */
export const PROXY_PORT = 19_128;
export const WEB_PORTS = [80, 443];
