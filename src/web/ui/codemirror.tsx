import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState, Transaction } from '@codemirror/state';
import { placeholder as showPlaceholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup, EditorView } from 'codemirror';
import { useEffectEvent, useLayoutEffect, useRef } from 'react';
import { languageOf } from './languages.js';

export type EditorProps = {
  label: string;
  /** Chooses the language. */
  fileName: string;
  value: string;
  placeholder?: string;
  onValue(value: string): void;
};

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.operatorKeyword, tags.bool, tags.atom], color: 'var(--violet)' },
  { tag: [tags.string, tags.monospace], color: 'var(--success)' },
  { tag: [tags.number, tags.attributeName, tags.definition(tags.variableName)], color: 'var(--accent-text)' },
  { tag: [tags.standard(tags.variableName), tags.propertyName, tags.link, tags.url], color: 'var(--info)' },
  { tag: [tags.comment, tags.meta, tags.processingInstruction], color: 'var(--muted)' },
  { tag: [tags.heading, tags.strong], fontWeight: '600' },
]);

export function CodeMirror({ label, fileName, value, placeholder = '', onValue }: EditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const currentValue = useEffectEvent(() => value);
  // The editor holds LF only. A file from Windows is given back with the line ends that it came with.
  const changed = useEffectEvent((text: string) => onValue(usesCrlf(value) ? text.replaceAll('\n', '\r\n') : text));

  useLayoutEffect(() => {
    const state = EditorState.create({
      doc: currentValue(),
      extensions: [
        basicSetup,
        languageOf(fileName),
        syntaxHighlighting(highlighting),
        showPlaceholder(placeholder),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote))) {
            changed(state.doc.toString());
          }
        }),
      ],
    });
    const editor = new EditorView({ state, parent: parent.current ?? undefined });
    view.current = editor;
    return () => editor.destroy();
  }, [label, fileName, placeholder]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.eq(editor.state.toText(value))) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: value };
    editor.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }, [value]);

  return <div className="editor" ref={parent} />;
}

function usesCrlf(text: string): boolean {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}
