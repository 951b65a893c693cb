import type { ListedFile } from '../../wire/protocol.js';
import type { FileTree } from '../file-tree.js';
import { type Child, type FolderItem, type Item, invalidPackage, type Source, shown } from '../items.js';

function itemOf(tree: FileTree, path: string, listed: ListedFile): Item {
  const { type, size, executable, target } = listed;
  if (type === 'directory') return folderOf(tree, path);
  if (type === 'link') return { type, target: target ?? '' };
  if (type !== 'file') return { type: 'other' };
  if (!Number.isSafeInteger(size) || size < 0) throw invalidPackage(`${shown(path)} has an impossible size.`);
  return { type, size, executable: executable === true, read: () => tree.read(path) };
}

function folderOf(tree: FileTree, folder: string): FolderItem {
  const childOf = (listed: ListedFile): Child => [
    listed.path,
    itemOf(tree, folder ? `${folder}/${listed.path}` : listed.path, listed),
  ];
  return { type: 'folder', list: async () => (await tree.list(folder)).map(childOf) };
}

export function treeSource(tree: FileTree, name: string): Source {
  return { label: name, name, root: folderOf(tree, ''), close() {} };
}
