import { Plus, X } from 'lucide-react';
import { Button, IconButton } from '../ui/button.js';
import type { VariableRow } from './app-form.js';

type Props = { noun: 'variable' | 'secret'; rows: VariableRow[]; onChange(rows: VariableRow[]): void };

export function VariableRows({ noun, rows, onChange }: Props) {
  const add = () => onChange([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, name: '', value: '' }]);
  return (
    <>
      {rows.map((row, index) => (
        <div key={row.key} className="variable">
          <input
            className="mono"
            aria-label={`Name of ${noun} ${index + 1}`}
            placeholder="NAME"
            spellCheck={false}
            autoComplete="off"
            readOnly={row.saved}
            value={row.name}
            onChange={({ target }) => onChange(rows.with(index, { ...row, name: target.value }))}
          />
          {/* Not an input, which would drop the line breaks of a pasted key or certificate. */}
          <textarea
            className={noun === 'secret' && row.value ? 'mono masked' : 'mono'}
            rows={1}
            aria-label={`Value of ${noun} ${index + 1}`}
            placeholder={row.saved ? 'Saved. Type to replace.' : 'value'}
            spellCheck={false}
            autoComplete="off"
            value={row.value}
            onChange={({ target }) => onChange(rows.with(index, { ...row, value: target.value }))}
          />
          <IconButton
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div>
        <Button small icon={Plus} onClick={add}>
          Add {noun}
        </Button>
      </div>
    </>
  );
}
