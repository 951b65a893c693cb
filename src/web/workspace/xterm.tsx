import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { useEffect, useEffectEvent, useRef } from 'react';
import { messageOf } from '../../api/errors.js';
import type { Workspace } from '../../client/index.js';
import { keepUp } from './keep-up.js';

type Props = { workspace: Workspace; onOutput(): void; onEnd(reason: string): void };

/** Joins a screen to a new shell until either ends, and says how it ended. */
async function attach(screen: Terminal, workspace: Workspace, signal: AbortSignal, onOutput: () => void) {
  const opening = workspace.terminal({ cols: screen.cols, rows: screen.rows });
  // Keys typed while the shell starts wait for it. A lost shell is reported once, by its output ending.
  screen.onData((data) => opening.then((shell) => shell.write(data)).catch(() => {}));
  const shell = await opening;
  if (signal.aborted) await shell.close();
  signal.addEventListener('abort', () => void shell.close());
  shell.resize(screen.cols, screen.rows);
  screen.onResize(({ cols, rows }) => shell.resize(cols, rows));
  const draw = keepUp((data, drawn) => signal.aborted || screen.write(data, drawn));
  for await (const data of shell.output) {
    if (signal.aborted) break;
    draw(data);
    onOutput();
  }
  return `The shell ended with exit code ${await shell.exited}.`;
}

export function XTerm({ workspace, onOutput, onEnd }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const output = useEffectEvent(onOutput);
  const end = useEffectEvent(onEnd);

  useEffect(() => {
    const element = parent.current;
    if (!element) return;
    const style = getComputedStyle(element);
    const screen = new Terminal({
      fontFamily: style.fontFamily,
      fontSize: 12.5,
      lineHeight: 1.25,
      scrollback: 5000,
      minimumContrastRatio: 4.5,
      theme: { background: style.backgroundColor, foreground: style.color, cursor: '#fb923c' },
    });
    const fit = new FitAddon();
    screen.loadAddon(fit);
    screen.attachCustomKeyEventHandler((event) => !(event.key === 'Tab' && event.shiftKey));
    screen.open(element);
    fit.fit();
    const resizes = new ResizeObserver(() => element.offsetHeight > 0 && fit.fit());
    resizes.observe(element);

    const closing = new AbortController();
    attach(screen, workspace, closing.signal, () => output())
      .catch(messageOf)
      .then((reason) => closing.signal.aborted || end(reason));
    return () => {
      closing.abort();
      resizes.disconnect();
      screen.dispose();
    };
  }, [workspace]);

  return <div className="shell-screen" ref={parent} />;
}
