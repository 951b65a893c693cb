import { type Entry, invalidPackage, shown } from './items.js';

// Linux gives up after as many.
const MAX_HOPS = 40;

type Place = { path: string; parent?: Place; children?: Map<string, Place>; entry?: Entry };

/** Where a link leads: the `entry` is absent for a folder that holds files, and for a path that holds nothing. */
export type Destination = { path: string; entry?: Entry };

function placeEntries(entries: Entry[]): Place[] {
  const root: Place = { path: '' };
  return entries.map((entry) => {
    let place = root;
    for (const name of entry.path.split('/')) {
      place.children ??= new Map();
      const child = place.children.get(name) ?? { path: place.path ? `${place.path}/${name}` : name, parent: place };
      place.children.set(name, child);
      place = child;
    }
    place.entry = entry;
    return place;
  });
}

/**
 * Follows each link as the kernel will, and refuses one that leaves the package at any point. Reading targets
 * alone is not enough: with `here -> .`, the harmless-looking `here/..` is outside.
 */
export function resolveLinks(label: string, entries: Entry[]): Map<string, Destination> {
  const destinations = new Map<string, Place>();
  if (!entries.some(({ item }) => item.type === 'link')) return destinations;

  function follow(place: Place, hops: number): Place {
    if (place.entry?.item.type !== 'link') return place;
    const known = destinations.get(place.path);
    if (known) return known;
    const { target } = place.entry.item;
    const refuse = (cause: string): Error =>
      invalidPackage(`${label} has a link that ${cause}, ${shown(place.path)} to ${shown(target)}. Copy the file in.`);
    if (hops > MAX_HOPS) throw refuse('goes round in a loop');
    if (/^$|[\0\p{Cs}]/u.test(target)) throw refuse('leads nowhere');
    let at = target.startsWith('/') ? undefined : place.parent;
    for (const name of target.split('/')) {
      if (!at) break;
      if (name === '..') at = at.parent;
      else if (name !== '' && name !== '.') {
        at = follow(at.children?.get(name) ?? { path: `${at.path}/${name}`, parent: at }, hops + 1);
      }
    }
    if (!at) throw refuse('leaves it');
    destinations.set(place.path, at);
    return at;
  }

  for (const place of placeEntries(entries)) follow(place, 0);
  return destinations;
}
