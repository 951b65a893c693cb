import { useBeforeUnload, useBlocker } from 'react-router';
import { Dialog } from './dialog.js';

/** Pass it to `navigate` when the work was just saved, or its owner deleted. */
export const pastGuard = { state: 'past-guard' };

/** Asks before a link, the back button or a closing tab takes unsaved work with it. */
export function UnsavedGuard({ when, what }: { when: boolean; what: string }) {
  const blocker = useBlocker(({ currentLocation: from, nextLocation: to, historyAction }) => {
    const allowed = historyAction !== 'POP' && to.state === pastGuard.state;
    return when && !allowed && from.pathname !== to.pathname;
  });
  useBeforeUnload((event) => {
    if (when) event.preventDefault();
  });
  if (blocker.state !== 'blocked') return null;
  return (
    <Dialog
      title="Leave without saving?"
      action="Discard and leave"
      cancel="Keep editing"
      danger
      // The dialog goes with the page, so it must not close by itself and reset the blocker.
      onAction={() => new Promise(() => blocker.proceed())}
      onClose={blocker.reset}
    >
      <p className="muted">Your changes to {what} are not saved.</p>
    </Dialog>
  );
}
