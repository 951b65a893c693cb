import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Session } from './session.js';

/** What to publish for `skill`, or nothing if it is a published skill's name. Paths start from `folder`. */
export function sourceOf(skill: string, folder: string): string | undefined {
  if (/^[a-z][a-z0-9+.-]*:\/\/|^[\w.-]+@[\w.-]+:/i.test(skill)) return skill;
  const path = resolve(folder, skill.replaceAll('\\', '/'));
  return /[/\\]/.test(skill) || (skill !== '' && existsSync(path)) ? path : undefined;
}

/**
 * Turns paths and git URLs into bindings. With `listed` each becomes its skill's current version; without, it is
 * pinned, and no other app or list is touched.
 */
export async function bindSkills(
  { box, signal }: Session,
  skills: string[],
  { folder = '.', listed, zipEncoding }: { folder?: string; listed: boolean; zipEncoding?: string },
): Promise<{ bindings: string[]; warnings: string[] }> {
  const bindings: string[] = [];
  const warnings: string[] = [];
  for (const skill of skills) {
    const source = sourceOf(skill, folder);
    if (source === undefined) {
      bindings.push(skill);
      continue;
    }
    const published = await box.skills.publish(source, { listed, zipEncoding, signal });
    warnings.push(...published.warnings.map((warning) => `${published.name}: ${warning}`));
    bindings.push(listed ? published.name : `${published.name}@${published.versionId}`);
  }
  return { bindings, warnings };
}
