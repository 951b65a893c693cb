import type { PublishResult } from '../api/results/skill.js';
import { print, warn } from './print.js';
import { type Session, show } from './session.js';

export function showPublished(session: Session, result: PublishResult): void {
  show(session, result, () => {
    warn(result.warnings);
    const version = `${result.name}@${result.versionId}`;
    print(result.created ? `Published ${version}` : `These files are ${version} already. It is the current version.`);
  });
}
