import { useState } from 'react';
import { codeOf, WarmboxError } from '../../api/errors.js';
import { queryClient, refresh } from '../queries.js';
import { contentQuery, type FileSource } from '../workspace/file-queries.js';
import { readFile } from '../workspace/read-file.js';

/** A file's unsaved text, and what the file held when the typing began. */
type Edit = { base: string; text: string };

export type Edits = {
  paths: string[];
  textOf(path: string): string | undefined;
  change(path: string, text: string, saved: string): void;
  drop(path: string): void;
  /** Fails with `IN_USE`, and writes nothing, if a file has changed since; `overwrite` saves all the same. */
  save(options?: { overwrite?: boolean }): Promise<void>;
};

/** The unsaved text of every file, so that moving between files loses none. */
export function useEdits(source: FileSource): Edits {
  const [edits, setEdits] = useState<ReadonlyMap<string, Edit>>(new Map());

  const update = (path: string, next: (edit: Edit | undefined) => Edit | undefined) =>
    setEdits((before) => {
      const after = new Map(before);
      const edit = next(before.get(path));
      if (edit && edit.text !== edit.base) after.set(path, edit);
      else after.delete(path);
      return after;
    });

  async function checkUnchanged(path: string, { base, text }: Edit): Promise<void> {
    const now = await readFile(source.files, path).catch((error: unknown) => {
      if (codeOf(error) !== 'NOT_FOUND') throw error;
    });
    if (!now || (now.kind === 'text' && (now.text === base || now.text === text))) return;
    throw new WarmboxError('IN_USE', `${path} was changed in the sandbox while you edited it. Overwrite or revert it.`);
  }

  return {
    paths: [...edits.keys()],
    textOf: (path) => edits.get(path)?.text,
    change: (path, text, saved) => update(path, (edit) => ({ base: edit?.base ?? saved, text })),
    drop: (path) => update(path, () => undefined),
    async save({ overwrite = false } = {}) {
      if (!overwrite) await Promise.all(Array.from(edits, ([path, edit]) => checkUnchanged(path, edit)));
      for (const [path, { text }] of edits) {
        await source.files.write(path, text);
        const { queryKey } = contentQuery(source, path);
        await queryClient.cancelQueries({ queryKey });
        queryClient.setQueryData(queryKey, { kind: 'text', text });
        // What was typed during the write is still unsaved.
        update(path, (edit) => edit && { base: text, text: edit.text });
      }
      void refresh('files');
    },
  };
}
