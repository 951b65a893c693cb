import { invalidPackage } from '../items.js';

/** By content, since `.skill` files and downloads say nothing in their names. */
export function formatOf(start: Buffer): 'zip' | 'gzip' | 'tar' | undefined {
  if (start[0] === 0x1f && start[1] === 0x8b) return 'gzip';
  if (start.toString('latin1', 257, 262) === 'ustar') return 'tar';
  return ['PK\x03\x04', 'PK\x05\x06'].includes(start.toString('latin1', 0, 4)) ? 'zip' : undefined;
}

export function notAnArchive(label: string): Error {
  const cure = /skill\.md$/i.test(label) ? 'Publish the folder that holds it.' : 'Publish one of those, or a folder.';
  return invalidPackage(`${label} is not a zip, .skill or tar.gz archive. ${cure}`);
}
