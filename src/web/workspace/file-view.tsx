import { useMutation } from '@tanstack/react-query';
import { Download, FileQuestionMark } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Files } from '../../client/index.js';
import { IconButton } from '../ui/button.js';
import { Empty } from '../ui/empty.js';
import { Output } from '../ui/output.js';
import { baseName, type FileContent } from './read-file.js';

/** A file that is only looked at. Whatever is not a plain picture is text, never a page. */
export function FileView({ path, content }: { path: string; content: FileContent }) {
  if (content.kind === 'image') return <Picture path={path} blob={content.blob} />;
  if (content.kind === 'text') {
    return <Output label={`Contents of ${path}`}>{content.text || <span className="muted">Empty file.</span>}</Output>;
  }
  return (
    <Empty icon={FileQuestionMark} title="This file cannot be shown">
      {content.reason} Download it to open it.
    </Empty>
  );
}

function Picture({ path, blob }: { path: string; blob: Blob }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return <div className="picture">{url && <img src={url} alt={path} />}</div>;
}

/** By a signed link, so that a file of any size goes to disk without passing through the page. */
export function DownloadButton({ files, path }: { files: Files; path: string }) {
  const save = useMutation({
    mutationFn: async () => {
      const { pathname, search } = new URL(await files.url(path, { expiresInSeconds: 60 }));
      Object.assign(document.createElement('a'), { href: pathname + search, download: baseName(path) }).click();
    },
  });
  return (
    <>
      {save.error && (
        <small className="danger-text" role="alert">
          {save.error.message}
        </small>
      )}
      <IconButton icon={Download} label="Download" busy={save.isPending} onClick={() => save.mutate()} />
    </>
  );
}
