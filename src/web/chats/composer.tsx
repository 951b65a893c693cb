import { useQuery } from '@tanstack/react-query';
import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { type KeyboardEvent, useState } from 'react';
import { infoQuery } from '../queries.js';
import { Button } from '../ui/button.js';
import { FileButton } from '../ui/file-button.js';
import { Form } from '../ui/form.js';
import type { TurnRunner } from './use-turn.js';

export function Composer({ turn }: { turn: TurnRunner }) {
  const { data: info } = useQuery(infoQuery);
  const [text, setText] = useState('');
  const [files, setFiles] = useState<File[]>([]);
  const [wantsShell, setWantsShell] = useState(false);
  const shell = wantsShell || !info?.model;
  const ready = info !== undefined && !turn.live && text.trim() !== '';

  const send = async () => {
    if (!ready) return;
    setText('');
    setFiles([]);
    if (await turn.run({ text, files, shell })) return;
    setText((since) => [text, since].filter(Boolean).join('\n'));
    setFiles((since) => [...files, ...since]);
  };
  const sendOnEnter = (event: KeyboardEvent) => {
    // An input method uses Enter to choose a word.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void send();
  };

  return (
    <Form className="composer" onSubmit={send}>
      <textarea
        aria-label="Message"
        className={shell ? 'mono' : undefined}
        rows={1}
        spellCheck={!shell}
        placeholder={shell ? 'Run a shell command' : 'Send a message'}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={sendOnEnter}
      />
      <div className="row wrap">
        <FileButton icon={Paperclip} label="Attach files" onFiles={(more) => setFiles([...files, ...more])} />
        {[...files.entries()].map(([index, { name }]) => (
          <Button
            key={index}
            small
            icon={X}
            aria-label={`Detach ${name}`}
            onClick={() => setFiles(files.toSpliced(index, 1))}
          >
            <span className="clip">{name}</span>
          </Button>
        ))}
        {info?.model && (
          <label className="row tight muted">
            <input type="checkbox" checked={wantsShell} onChange={({ target }) => setWantsShell(target.checked)} />
            Shell
          </label>
        )}
        <small className="grow clip right">{shell ? 'bash in /workspace' : info?.model}</small>
        {turn.live ? (
          <Button key="stop" small icon={Square} onClick={turn.stop}>
            Stop
          </Button>
        ) : (
          <Button key="send" small type="submit" tone="primary" icon={ArrowUp} disabled={!ready}>
            Send
          </Button>
        )}
      </div>
    </Form>
  );
}
