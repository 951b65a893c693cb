/** Bash that leaves the next script on its stdin in `$REPLY`. */
export const READ_SCRIPT = 'read -rN8 && read -rN"$REPLY"';

/** What a spawner runs. On one line, so that error messages count lines as `bash -c` does. */
export const SPAWNER_LOOP = `while ${READ_SCRIPT}; do eval "$REPLY"; done`;

/** `read` counts the characters of its locale, so unless that is C the script must be ASCII. */
export const frameScript = (script: string): string => `${String(Buffer.byteLength(script)).padStart(8, '0')}${script}`;

/** The guest's mode when a driver has started its first spawner. That one's pid follows, and these are its pipes. */
export const FIRST_SPAWNER = { mode: 'adopt', replies: 3, requests: 4 };
