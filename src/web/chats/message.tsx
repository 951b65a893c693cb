import { ChevronRight, LoaderCircle, Paperclip } from 'lucide-react';
import { useState } from 'react';
import { Badge } from '../ui/badge.js';
import { Notice } from '../ui/notice.js';
import { Output } from '../ui/output.js';
import { terminalText } from '../ui/terminal-text.js';
import { useModule } from '../ui/use-module.js';
import { baseName } from '../workspace/read-file.js';
import type { Part } from './live-turn.js';

/** Parts are only ever added at the end, so a part's place is its identity. */
function numbered(parts: Part[]): [number, Part][] {
  return [...parts.entries()];
}

export function Asked({ parts }: { parts: Part[] }) {
  return (
    <div className="asked">
      {numbered(parts).map(([key, part]) =>
        part.type === 'text' ? <p key={key}>{part.text}</p> : <ReplyPart key={key} part={part} />,
      )}
    </div>
  );
}

export function Reply({ parts }: { parts: Part[] }) {
  return numbered(parts).map(([key, part]) => <ReplyPart key={key} part={part} />);
}

function ReplyPart({ part }: { part: Part }) {
  switch (part.type) {
    case 'text':
      return <ModelText text={part.text} />;
    case 'tool':
      return <ToolCall call={part} />;
    case 'error':
      return <Notice tone="warning">{part.text}</Notice>;
    case 'file':
      return (
        <span className="attachment" title={part.path}>
          <Paperclip />
          <span className="clip">{baseName(part.path)}</span>
        </span>
      );
  }
}

function ModelText({ text }: { text: string }) {
  const { data: loaded } = useModule('markdown', () => import('./markdown.js'));
  return <div className="prose">{loaded ? <loaded.Markdown text={text} /> : <p className="plain">{text}</p>}</div>;
}

function commandOf(input: unknown): string | undefined {
  const command = typeof input === 'object' && input !== null && 'command' in input && input.command;
  return typeof command === 'string' ? command : undefined;
}

function ToolCall({ call: { tool, input, output, isError, running } }: { call: Part & { type: 'tool' } }) {
  const command = commandOf(input);
  const [open, setOpen] = useState(command !== undefined || isError);
  const summary = command ?? JSON.stringify(input) ?? '';
  const fitsHead = command !== undefined && command.length <= 200 && !command.includes('\n');
  return (
    <div className="tool">
      <button type="button" className="setup-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        {running ? <LoaderCircle className="spin" /> : <ChevronRight className="chevron" />}
        <span className="mono muted">{command === undefined ? tool : '$'}</span>
        <span className={open && fitsHead ? 'mono grow plain' : 'mono grow clip'}>{summary.slice(0, 200)}</span>
        {isError && <Badge tone="danger">failed</Badge>}
      </button>
      {open && !fitsHead && <Output label={`Input of ${tool}`}>{command ?? JSON.stringify(input, null, 2)}</Output>}
      {open && output && (
        <Output label={`Output of ${tool}`} tail>
          {terminalText(output)}
        </Output>
      )}
    </div>
  );
}
