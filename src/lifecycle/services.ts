import type { AppRegistry } from '../apps/app-registry.js';
import type { Store } from '../store/store.js';
import type { Background } from './background.js';
import type { Owner } from './owner.js';
import type { Sandboxes } from './sandboxes.js';

/** What everything that holds a sandbox depends on. */
export type Services = { store: Store; apps: AppRegistry; owner: Owner; sandboxes: Sandboxes; background: Background };
