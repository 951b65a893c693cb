import type { EditorProps } from './codemirror.js';
import { Loaded } from './loaded.js';
import { useModule } from './use-module.js';

export function CodeEditor(props: EditorProps) {
  const editor = useModule('editor', () => import('./codemirror.js'));
  return <Loaded query={editor}>{({ CodeMirror }) => <CodeMirror {...props} />}</Loaded>;
}
