import { useQuery } from '@tanstack/react-query';
import { File, Folder, FolderOpen, FolderSymlink } from 'lucide-react';
import { useState } from 'react';
import type { FileEntry } from '../../client/index.js';
import { formatBytes } from '../format.js';
import { Loaded } from '../ui/loaded.js';
import { ShowMore, useFirst } from '../ui/show-more.js';
import { type FileSource, folderQuery, joinPath } from './file-queries.js';

type TreeProps = {
  source: FileSource;
  selected: string;
  unsaved?: string[];
  sizes?: boolean;
  onSelect(path: string): void;
};

/** Each folder is listed when it is opened, so a node_modules costs nothing until then. */
export function FileTree({ folder = '', ...tree }: TreeProps & { folder?: string }) {
  const entries = useQuery(folderQuery(tree.source, folder));
  const shown = useFirst(entries.data ?? [], 200);
  return (
    <Loaded query={entries}>
      {({ length }) => (
        <>
          <ul className="tree">
            {length === 0 && <li className="tree-note">Empty folder</li>}
            {shown.items.map((entry) => (
              <TreeEntry key={entry.name} entry={entry} path={joinPath(folder, entry.name)} tree={tree} />
            ))}
          </ul>
          <ShowMore pages={shown} />
        </>
      )}
    </Loaded>
  );
}

function TreeEntry({ entry, path, tree }: { entry: FileEntry; path: string; tree: TreeProps }) {
  const [chosen, choose] = useState<boolean>();
  const [holdsSelection] = useState(tree.selected.startsWith(`${path}/`));
  const open = chosen ?? (holdsSelection || tree.selected.startsWith(`${path}/`));
  // A listing does not say what a link points at. Those in skills/ are folders, and so are most with no extension.
  const isFolder = entry.type === 'directory' || (entry.type === 'link' && /^skills\/[^/]+$|(^|\/)[^./]+$/.test(path));
  if (isFolder) {
    const Icon = entry.type === 'link' ? FolderSymlink : open ? FolderOpen : Folder;
    return (
      <li>
        <button type="button" aria-expanded={open} onClick={() => choose(!open)}>
          <Icon />
          <span className="clip">{entry.name}</span>
        </button>
        {open && <FileTree {...tree} folder={path} />}
      </li>
    );
  }
  return (
    <li>
      <button type="button" aria-current={path === tree.selected} onClick={() => tree.onSelect(path)}>
        <File />
        <span className="clip">{entry.name}</span>
        {tree.unsaved?.includes(path) && <span className="dot" role="img" aria-label="unsaved" />}
        {tree.sizes && entry.type === 'file' && <small>{formatBytes(entry.size)}</small>}
      </button>
    </li>
  );
}
