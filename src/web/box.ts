import { Warmbox } from '../client/index.js';

/** The server that served this page. The sign-in cookie stands in for a key. */
export const box = await Warmbox.connect({ url: location.origin });
