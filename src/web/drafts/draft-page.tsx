import { useMutation, useQuery } from '@tanstack/react-query';
import { FlaskConical, Rocket, Save, SquareTerminal, Trash2 } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { codeOf } from '../../api/errors.js';
import type { Draft, PublishResult } from '../../client/index.js';
import { box } from '../box.js';
import { count } from '../format.js';
import { skillPath } from '../paths.js';
import { refresh } from '../queries.js';
import { PublishedNotice } from '../skills/published-notice.js';
import { Badge } from '../ui/badge.js';
import { Button } from '../ui/button.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Dialog } from '../ui/dialog.js';
import { Field } from '../ui/field.js';
import { Loaded } from '../ui/loaded.js';
import { ErrorNotice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { useSearchParam } from '../ui/search-param.js';
import { Tabs } from '../ui/tabs.js';
import { pastGuard, UnsavedGuard } from '../ui/unsaved-guard.js';
import { Terminal } from '../workspace/terminal.js';
import { DraftFiles } from './draft-files.js';
import { SetupTest, useSetupTest } from './setup-test.js';
import { useEdits } from './use-edits.js';

const parents = [{ to: '/skills', label: 'Skills' }];

export function DraftPage() {
  const { name = '' } = useParams();
  const draft = useQuery({ queryKey: ['draft', name], queryFn: () => box.skills.edit(name), staleTime: 'static' });
  if (draft.data) return <EditMode draft={draft.data} />;
  return (
    <Page title={name} parents={parents}>
      <Loaded query={draft} label="Opening the draft">
        {() => null}
      </Loaded>
    </Page>
  );
}

function useSaveShortcut(save: () => void): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

function EditMode({ draft }: { draft: Draft }) {
  const { name } = draft;
  const navigate = useNavigate();
  const source = { key: ['draft', name], files: draft.files };
  const edits = useEdits(source);
  const unsaved = edits.paths.length;
  const save = useMutation({ mutationFn: (overwrite: boolean) => edits.save({ overwrite }) });
  const saveAll = () => save.mutateAsync(false);
  useSaveShortcut(() => save.isPending || save.mutate(false));
  const test = useSetupTest(draft, saveAll);
  const [panel, setPanel] = useSearchParam('panel', 'terminal');
  const [publishing, setPublishing] = useState(false);
  const [note, setNote] = useState('');
  const [published, setPublished] = useState<PublishResult>();

  const publish = async () => {
    await saveAll();
    setPublished(await draft.publish({ note }));
    setNote('');
    await refresh('skills');
  };
  const discard = () => draft.discard().then(() => navigate(skillPath(name), pastGuard));
  const runTest = () => {
    setPanel('test');
    test.start();
  };

  const actions = (
    <>
      <ConfirmButton icon={Trash2} iconOnly label="Discard draft" question="Discard this draft?" onConfirm={discard}>
        Its sandbox and all that you have not published are deleted. Published versions stay.
      </ConfirmButton>
      <Button icon={Save} disabled={unsaved === 0} busy={save.isPending} onClick={() => save.mutate(false)}>
        Save
      </Button>
      <Button icon={FlaskConical} busy={test.running} onClick={runTest}>
        Test setup
      </Button>
      <Button tone="primary" icon={Rocket} onClick={() => setPublishing(true)}>
        Publish
      </Button>
    </>
  );
  const conflict = codeOf(save.error) === 'IN_USE';
  const overwrite = (
    <Button small onClick={() => save.mutate(true)}>
      Overwrite
    </Button>
  );
  return (
    <Page
      fill
      title="Edit mode"
      parents={[...parents, { to: skillPath(name), label: name }]}
      badge={unsaved > 0 ? <Badge tone="warning">{count(unsaved, 'unsaved file')}</Badge> : <Badge>saved</Badge>}
      lead="The entrypoint never runs by itself here. Run it in the terminal, or use Test setup for a throwaway sandbox."
      actions={actions}
    >
      {unsaved > 0 && <ErrorNotice error={save.error} action={conflict && overwrite} />}
      {published && <PublishedNotice result={published} />}
      <div className="draft">
        <DraftFiles source={source} edits={edits} />
        <Tabs
          label="Tools"
          selected={panel}
          onSelect={setPanel}
          tabs={[
            {
              id: 'terminal',
              label: 'Workspace Terminal',
              icon: SquareTerminal,
              content: <Terminal workspace={draft} />,
            },
            { id: 'test', label: 'Test results', icon: FlaskConical, content: <SetupTest test={test} /> },
          ]}
        />
      </div>
      {publishing && (
        <Dialog
          title={`Publish ${name}`}
          action="Publish version"
          onAction={publish}
          onClose={() => setPublishing(false)}
        >
          <p className="muted">
            The draft is saved and becomes the current version. Apps that do not pin a version use it from each chat’s
            next turn.
          </p>
          <Field label="Note" placeholder="What changed?" value={note} onValue={setNote} />
        </Dialog>
      )}
      <UnsavedGuard when={unsaved > 0} what={edits.paths.join(', ')} />
    </Page>
  );
}
