import { afterAll } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { tempFolder } from './folders.js';

const boxes = [];

afterAll(() => Promise.all(boxes.map((box) => box.close())));

/** A warmbox on a fresh data folder, closed after the test file. */
export async function openBox(options = {}) {
  const box = await Warmbox.open({ dataDir: tempFolder(), ...options });
  boxes.push(box);
  return box;
}
