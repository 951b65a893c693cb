import { markdownLanguage } from '@codemirror/lang-markdown';
import { yamlFrontmatter } from '@codemirror/lang-yaml';
import { StreamLanguage } from '@codemirror/language';
import { javascript, json, typescript } from '@codemirror/legacy-modes/mode/javascript';
import { python } from '@codemirror/legacy-modes/mode/python';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { toml } from '@codemirror/legacy-modes/mode/toml';
import { yaml } from '@codemirror/legacy-modes/mode/yaml';
import type { Extension } from '@codemirror/state';

const modes = [
  [/\.(sh|bash)$/i, shell],
  [/\.py$/i, python],
  [/\.[cm]?js$/i, javascript],
  [/\.[cm]?ts$/i, typescript],
  [/\.json$/i, json],
  [/\.ya?ml$/i, yaml],
  [/\.toml$/i, toml],
] as const;

export function languageOf(fileName: string): Extension {
  if (/\.md$/i.test(fileName)) return yamlFrontmatter({ content: markdownLanguage });
  const mode = modes.find(([pattern]) => pattern.test(fileName))?.[1];
  return mode ? StreamLanguage.define(mode) : [];
}
