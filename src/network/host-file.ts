import { existsSync, readFileSync } from 'node:fs';

/** One of the host's optional settings files. Like the tools that own them, take an unreadable one as empty. */
export function readHostFile(path: string): string {
  try {
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
