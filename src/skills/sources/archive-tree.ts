import type { PackageLimits } from '../../api/options.js';
import { createBudget } from '../budget.js';
import { type FolderItem, type Item, invalidPackage, shown } from '../items.js';
import { isSystemLitter } from '../leave-out.js';

type Folder = FolderItem & { children: Map<string, Folder | Leaf> };
type Leaf = Exclude<Item, FolderItem>;

export type ArchiveTree = { root: FolderItem; add(path: string, item: Leaf | 'folder'): void };

function newFolder(): Folder {
  const children = new Map<string, Folder | Leaf>();
  return { type: 'folder', children, list: () => children };
}

/** Turns an archive's flat list of paths into folders, refusing any path that could land outside them or on another. */
export function createArchiveTree(label: string, limits: PackageLimits): ArchiveTree {
  const root = newFolder();
  const count = createBudget(label, limits);

  function add(path: string, item: Leaf | 'folder'): void {
    const names = path.split(/[/\\]/).filter((name) => name !== '' && name !== '.');
    if (names.length === 0 && item === 'folder') return;
    if (names.length === 0 || names.includes('..') || /^(?:[/\\]|[A-Za-z]:)/.test(path)) {
      throw invalidPackage(`${label} has a path that leaves it, ${shown(path)}. Pack it from inside its folder.`);
    }
    if (names.some(isSystemLitter)) return;
    let folder = root;
    for (const [index, name] of names.entries()) {
      const leaf = index === names.length - 1 && item !== 'folder' ? item : undefined;
      let child = folder.children.get(name);
      if (child && (leaf || child.type !== 'folder')) {
        const clash = leaf && child.type !== 'folder' ? 'twice' : 'both as a folder and as a file or link';
        const taken = shown(names.slice(0, index + 1).join('/'));
        throw invalidPackage(`${label} holds ${taken} ${clash}. Pack it again into a new archive.`);
      }
      if (!child) {
        child = leaf ?? newFolder();
        count(path, child);
        folder.children.set(name, child);
      }
      if (child.type === 'folder') folder = child;
    }
  }

  return { root, add };
}
