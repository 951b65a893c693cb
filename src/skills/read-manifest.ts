import { stripVTControlCharacters } from 'node:util';
import { MAX_SETUP_TIMEOUT_SECONDS } from '../api/inputs.js';
import { parseFrontmatter } from './frontmatter.js';
import { type FileItem, readStart, SMALL_FILE_BYTES, shown } from './items.js';
import { toSafeName } from './names.js';
import { decodeText, isUnicodeText } from './text.js';

const MAX_DESCRIPTION_LENGTH = 2048;

/** `name` is `''` where the file gives none. */
export type Manifest = { name: string; description: string; setupTimeoutSeconds?: number; warnings: string[] };

function firstParagraph(body: string): string {
  const paragraphs = body.split(/\n[ \t]*\n|\n(?=#)|(?<=^#.{0,200})\n/m).map((paragraph) => paragraph.trim());
  const found = paragraphs.find((paragraph) => /^[^#<`|-]/.test(paragraph)) ?? paragraphs.find(Boolean) ?? '';
  return found.replace(/^#+/, '').replace(/\s+/g, ' ').trim();
}

function parseTimeout(path: string, text: string, warnings: string[]): number | undefined {
  const seconds = Math.ceil(Number(/^(\d+(?:\.\d+)?) ?(?:s|sec|seconds)?$/.exec(text)?.[1]));
  if (seconds >= 1 && seconds <= MAX_SETUP_TIMEOUT_SECONDS) return seconds;
  const used = seconds > MAX_SETUP_TIMEOUT_SECONDS ? MAX_SETUP_TIMEOUT_SECONDS : undefined;
  warnings.push(
    `metadata.setup-timeout in ${path} is ${shown(text)}, so ${used ?? 'the default'} is used. ` +
      `Give a number of seconds from 1 to ${MAX_SETUP_TIMEOUT_SECONDS}.`,
  );
  return used;
}

export async function readManifest(path: string, file: FileItem): Promise<Manifest> {
  const bytes = await readStart(path, file);
  const found = parseFrontmatter(decodeText(bytes));
  const warnings: string[] = [];
  if (file.size <= SMALL_FILE_BYTES && !isUnicodeText(bytes)) {
    warnings.push(`${path} is not UTF-8 text, so some of it may be misread. Save it as UTF-8.`);
  }
  const name = toSafeName(found.name ?? '');
  if (!name) warnings.push(`${path} gives no name, so its folder's is used. Add "name: …" between two "---" lines.`);
  else if (name !== found.name?.normalize('NFC')) {
    warnings.push(`The name in ${path} is not safe as a file name, so "${name}" is used.`);
  }
  if (!found.description) {
    warnings.push(`${path} gives no description, so its first paragraph is used. Models choose a skill by it.`);
  }
  const description = stripVTControlCharacters(found.description || firstParagraph(found.body))
    .slice(0, MAX_DESCRIPTION_LENGTH)
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}]/gu, '');
  const setupTimeoutSeconds = found.setupTimeout ? parseTimeout(path, found.setupTimeout, warnings) : undefined;
  return { name, description, setupTimeoutSeconds, warnings };
}
