import { ChevronRight, CircleCheck } from 'lucide-react';
import { Link } from 'react-router';
import type { Overview } from '../../client/index.js';
import { chatPath } from '../paths.js';
import { stepName } from '../setup/live-steps.js';
import { StepBadge } from '../setup/step-badge.js';
import { Age } from '../ui/age.js';
import { Card } from '../ui/page.js';
import { ShowMore, useFirst } from '../ui/show-more.js';
import { terminalText } from '../ui/terminal-text.js';

export function FailingSteps({ failing }: { failing: Overview['failingSteps'] }) {
  const shown = useFirst(failing, 8);
  return (
    <Card title="Failing steps" lead="Steps that did not succeed on their chat’s latest turn." flush>
      <ul className="rows">
        {failing.length === 0 && (
          <li className="muted">
            <CircleCheck className="success-text" />
            No step is failing.
          </li>
        )}
        {shown.items.map(({ app, chat, turnId, at, step }) => (
          <li key={`${turnId}/${step.key}`} className="linked">
            <Link to={chatPath(app, chat, { turn: turnId, step: step.key })}>
              <div className="grow">
                <div className="row">
                  <strong className="clip">{stepName(step)}</strong>
                  <StepBadge status={step.status} />
                  <span className="muted clip">
                    {app} / {chat}
                  </span>
                </div>
                <p className="mono muted clip spaced">
                  {terminalText(step.log).trim().split('\n').at(-1) || step.reason}
                </p>
              </div>
              <small className="wide-only">
                <Age at={at} />
              </small>
              <ChevronRight className="muted" />
            </Link>
          </li>
        ))}
      </ul>
      <ShowMore pages={shown} />
    </Card>
  );
}
