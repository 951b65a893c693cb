import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import { useDebouncedCallback } from 'use-debounce';
import type { Workspace } from '../../client/index.js';
import { refresh } from '../queries.js';
import { Button } from '../ui/button.js';
import { Loaded } from '../ui/loaded.js';
import { useModule } from '../ui/use-module.js';

export function Terminal({ workspace }: { workspace: Workspace }) {
  const xterm = useModule('terminal', () => import('./xterm.js'));
  const [shell, setShell] = useState<{ number: number; ended?: string }>({ number: 0 });
  // Output that has gone quiet is the only sign that a command may have changed files.
  const onOutput = useDebouncedCallback(() => refresh('files'), 600);
  return (
    <Loaded query={xterm}>
      {({ XTerm }) => (
        <div className="shell-pane">
          <XTerm
            key={shell.number}
            workspace={workspace}
            onOutput={onOutput}
            onEnd={(ended) => setShell({ ...shell, ended })}
          />
          <div className="shell-foot">
            <span className="grow" role="status">
              {shell.ended ?? 'Shift+Tab leaves the terminal.'}
            </span>
            {shell.ended && (
              <Button small icon={RotateCw} onClick={() => setShell({ number: shell.number + 1 })}>
                New shell
              </Button>
            )}
          </div>
        </div>
      )}
    </Loaded>
  );
}
