import { useQuery } from '@tanstack/react-query';
import { RotateCw, X } from 'lucide-react';
import type { Chat } from '../../client/index.js';
import { refresh } from '../queries.js';
import { IconButton } from '../ui/button.js';
import { Loaded } from '../ui/loaded.js';
import { useSearchParam } from '../ui/search-param.js';
import { contentQuery, type FileSource } from '../workspace/file-queries.js';
import { FileTree } from '../workspace/file-tree.js';
import { DownloadButton, FileView } from '../workspace/file-view.js';
import { UploadFiles } from '../workspace/upload-files.js';

export function ChatFiles({ chat }: { chat: Chat }) {
  const source = { key: ['chat', chat.app, chat.id], files: chat.files };
  const [path, setPath] = useSearchParam('file');
  return (
    <>
      <div className="pane-head">
        <span className="mono muted grow">/workspace</span>
        <UploadFiles source={source} />
        <IconButton icon={RotateCw} label="Refresh files" onClick={() => refresh('files')} />
      </div>
      <div className="pane-body tree-pane">
        <FileTree source={source} selected={path} sizes onSelect={setPath} />
      </div>
      {path && <Preview key={path} source={source} path={path} onClose={() => setPath('')} />}
    </>
  );
}

function Preview({ source, path, onClose }: { source: FileSource; path: string; onClose(): void }) {
  const content = useQuery(contentQuery(source, path));
  return (
    <section className="pane preview" aria-label="Preview">
      <div className="pane-head">
        <span className="mono clip grow">{path}</span>
        <DownloadButton files={source.files} path={path} />
        <IconButton icon={X} label="Close preview" onClick={onClose} />
      </div>
      <div className="pane-body">
        <Loaded query={content}>{(shown) => <FileView path={path} content={shown} />}</Loaded>
      </div>
    </section>
  );
}
