/** A container's connection opens with one line: this prefix and a `Greeting` as JSON. */
export const GREETING_PREFIX = 'warmbox-greeting ';

/** Holds an empty file named for the stamp of the files that were last placed. */
export const STAMP_FOLDER = '/var/lib/warmbox';

/** Files that any image needs to be a sandbox. They are placed once for each stamp, so a workload's changes last. */
export type Greeting = { stamp: string; files: { path: string; text: string; mode: number }[] };
