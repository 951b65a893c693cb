import type { MessagePart, SendEvent, StartKind, TurnReport } from '../../client/index.js';
import { appendOutput, applySetupEvent, type TimelineStep } from '../setup/live-steps.js';

export type Part = MessagePart & { running?: boolean };

/** A turn while it happens. */
export type LiveTurn = {
  asked: Part[];
  start?: StartKind;
  steps: TimelineStep[];
  report?: TurnReport;
  reply: Part[];
};

export function applySendEvent(turn: LiveTurn, event: SendEvent): LiveTurn {
  const { reply } = turn;
  const changeCall = (callId: string, change: (call: Part & { type: 'tool' }) => Part): LiveTurn => ({
    ...turn,
    reply: reply.map((part) => (part.type === 'tool' && part.running && part.callId === callId ? change(part) : part)),
  });
  switch (event.type) {
    case 'sandbox':
      return { ...turn, start: event.start };
    case 'prepared':
      return { ...turn, report: event.report };
    case 'text': {
      const last = reply.at(-1);
      if (last?.type !== 'text') return { ...turn, reply: [...reply, event] };
      return { ...turn, reply: reply.with(-1, { ...last, text: last.text + event.text }) };
    }
    case 'tool-call':
      return { ...turn, reply: [...reply, { ...event, type: 'tool', output: '', isError: false, running: true }] };
    case 'tool-output':
      return changeCall(event.callId, (call) => ({ ...call, output: appendOutput(call.output, event.text) }));
    case 'tool-result':
      return changeCall(event.callId, (call) => ({ ...call, ...event, type: 'tool', running: false }));
    default:
      return { ...turn, steps: applySetupEvent(turn.steps, event) };
  }
}
