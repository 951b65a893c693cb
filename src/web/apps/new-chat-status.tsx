import { useMutation, useQuery } from '@tanstack/react-query';
import { Flame } from 'lucide-react';
import { box } from '../box.js';
import { formatDuration } from '../format.js';
import { refresh } from '../queries.js';
import { StartBadge } from '../setup/start-badge.js';
import { Timeline } from '../setup/timeline.js';
import { Button } from '../ui/button.js';
import { Loaded } from '../ui/loaded.js';
import { ErrorNotice } from '../ui/notice.js';
import { Card } from '../ui/page.js';

export function NewChatStatus({ id }: { id: string }) {
  const status = useQuery({
    queryKey: ['apps', 'status', id],
    queryFn: () => box.apps.status(id),
    refetchInterval: 5000,
  });
  const warm = useMutation({ mutationFn: () => box.apps.warm(id), onSuccess: () => refresh('apps') });
  const action = (
    <Button small icon={Flame} busy={warm.isPending} onClick={() => warm.mutate()}>
      Warm now
    </Button>
  );
  return (
    <Card title="A new chat" actions={action}>
      <ErrorNotice error={warm.error} />
      <Loaded query={status}>
        {({ start, reason, expectedMs, spares, snapshot, failedSteps }) => (
          <>
            <div>
              <div className="row">
                <StartBadge start={start} />
                {expectedMs !== undefined && <span>about {formatDuration(expectedMs)}</span>}
              </div>
              <p className="muted spaced">{reason}</p>
            </div>
            <dl className="facts inline">
              <dt>Spares</dt>
              <dd>
                {spares.ready} of {spares.wanted} ready
              </dd>
              <dt>Snapshot</dt>
              <dd>{snapshot}</dd>
            </dl>
            {failedSteps.length > 0 && <Timeline steps={failedSteps} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
