import { Link } from 'react-router';
import type { PublishResult } from '../../client/index.js';
import { shortId } from '../format.js';
import { skillPath } from '../paths.js';
import { Notice, Warnings } from '../ui/notice.js';

export function PublishedNotice({ result: { name, versionId, created, warnings } }: { result: PublishResult }) {
  return (
    <>
      <Notice tone="success">
        Published <Link to={skillPath(name)}>{name}</Link> as <code title={versionId}>{shortId(versionId)}</code>.{' '}
        {created ? 'Chats pick it up on their next turn.' : 'These very files were published before.'}
      </Notice>
      <Warnings warnings={warnings} />
    </>
  );
}
