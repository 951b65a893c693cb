import { useQuery } from '@tanstack/react-query';
import { FilePlus, FileText, RotateCw, Trash2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import { WarmboxError } from '../../api/errors.js';
import type { Files } from '../../client/index.js';
import { queryClient, refresh } from '../queries.js';
import { IconButton } from '../ui/button.js';
import { CodeEditor } from '../ui/code-editor.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Dialog } from '../ui/dialog.js';
import { Empty } from '../ui/empty.js';
import { Field } from '../ui/field.js';
import { Loaded } from '../ui/loaded.js';
import { useSearchParam } from '../ui/search-param.js';
import { contentQuery, type FileSource, folderQuery, joinPath } from '../workspace/file-queries.js';
import { FileTree } from '../workspace/file-tree.js';
import { DownloadButton, FileView } from '../workspace/file-view.js';
import { UploadFiles } from '../workspace/upload-files.js';
import type { Edits } from './use-edits.js';

type Props = { source: FileSource; edits: Edits };

export function DraftFiles({ source, edits }: Props) {
  const [chosen, choose] = useSearchParam('file');
  const [adding, setAdding] = useState(false);
  const top = useQuery(folderQuery(source, ''));
  const path = chosen || top.data?.find((entry) => /^skill\.md$/i.test(entry.name))?.name || '';
  return (
    <div className="card draft-files">
      <section className="pane" aria-label="Files">
        <div className="pane-head">
          <h2 className="grow">Files</h2>
          <IconButton icon={FilePlus} label="New file" onClick={() => setAdding(true)} />
          <UploadFiles source={source} />
          <IconButton icon={RotateCw} label="Refresh files" onClick={() => refresh('files')} />
        </div>
        <div className="pane-body tree-pane">
          <FileTree source={source} selected={path} unsaved={edits.paths} onSelect={choose} />
        </div>
      </section>
      {path ? (
        <OpenFile key={path} source={source} edits={edits} path={path} onRemoved={() => choose('')} />
      ) : (
        <div className="pane">{top.data && <Empty icon={FileText} title="Choose a file to edit" />}</div>
      )}
      {adding && <NewFileDialog source={source} onCreated={choose} onClose={() => setAdding(false)} />}
    </div>
  );
}

function OpenFile({ source, edits, path, onRemoved }: Props & { path: string; onRemoved(): void }) {
  const [removed, setRemoved] = useState(false);
  const content = useQuery({ ...contentQuery(source, path), enabled: !removed });
  const edited = edits.textOf(path);
  const saved = content.data?.kind === 'text' ? content.data.text : undefined;
  const text = edited ?? saved;
  const remove = async () => {
    await source.files.remove(path);
    setRemoved(true);
    edits.drop(path);
    onRemoved();
    await queryClient.invalidateQueries({ queryKey: ['files', source.key, 'folder'] });
  };
  const revert = async () => {
    await content.refetch();
    edits.drop(path);
  };
  return (
    <section className="pane" aria-label="Editor">
      <div className="pane-head">
        <span className="mono clip grow">{path}</span>
        {edited !== undefined && (
          <ConfirmButton icon={Undo2} iconOnly label="Revert" question={`Revert ${path}?`} onConfirm={revert}>
            Your unsaved changes to it are dropped.
          </ConfirmButton>
        )}
        <DownloadButton files={source.files} path={path} />
        <ConfirmButton icon={Trash2} iconOnly label="Delete file" question={`Delete ${path}?`} onConfirm={remove}>
          It is deleted from the draft. Published versions keep it.
        </ConfirmButton>
      </div>
      <div className="pane-body">
        {text === undefined ? (
          <Loaded query={content}>{(shown) => <FileView path={path} content={shown} />}</Loaded>
        ) : (
          <CodeEditor label={path} fileName={path} value={text} onValue={(next) => edits.change(path, next, text)} />
        )}
      </div>
    </section>
  );
}

type NewFileProps = { source: FileSource; onCreated(path: string): void; onClose(): void };

function NewFileDialog({ source: { files }, onCreated, onClose }: NewFileProps) {
  const [typed, setTyped] = useState('');
  const create = async () => {
    const path = typed.trim().replace(/^\.\//, '');
    if (path.split('/').some((part) => /^\.{0,2}$/.test(part))) {
      throw new WarmboxError('INVALID_INPUT', `${path} is not a file inside the skill. Write it like scripts/run.py.`);
    }
    if (await exists(files, path)) throw new WarmboxError('INVALID_INPUT', `${path} exists already. Open it instead.`);
    await files.write(path, '');
    await refresh('files');
    onCreated(path);
  };
  return (
    <Dialog title="New file" action="Create" onAction={create} onClose={onClose}>
      <Field
        label="Path"
        required
        placeholder="scripts/run.py"
        hint="Missing folders are made."
        value={typed}
        onValue={setTyped}
      />
    </Dialog>
  );
}

/** By listing its folders, since a failed read would show as an error in the browser's own console. */
async function exists(files: Files, path: string): Promise<boolean> {
  let folder = '';
  for (const name of path.split('/')) {
    if (!(await files.list(folder || undefined)).some((entry) => entry.name === name)) return false;
    folder = joinPath(folder, name);
  }
  return true;
}
