import type { LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';

type Tab = { id: string; label: string; icon: LucideIcon; content: ReactNode };

type Props = { label: string; tabs: [Tab, ...Tab[]]; selected: string; onSelect(id: string): void };

/** A tab loads when it is first shown, and then stays, so that a terminal keeps its shell. */
export function Tabs({ label, tabs, selected, onSelect }: Props) {
  const prefix = useId();
  const current = tabs.find((tab) => tab.id === selected) ?? tabs[0];
  const [shown, setShown] = useState([current.id]);
  if (!shown.includes(current.id)) setShown([...shown, current.id]);

  const move = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && tabs.at((tabs.indexOf(current) + step) % tabs.length);
    if (!next) return;
    onSelect(next.id);
    document.getElementById(`${prefix}-tab-${next.id}`)?.focus();
  };

  return (
    <div className="card tabs">
      <div role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map(({ id, label, icon: Icon }) => (
          <button
            key={id}
            type="button"
            role="tab"
            id={`${prefix}-tab-${id}`}
            aria-controls={`${prefix}-panel-${id}`}
            aria-selected={id === current.id}
            tabIndex={id === current.id ? 0 : -1}
            onClick={() => onSelect(id)}
          >
            <Icon />
            {label}
          </button>
        ))}
      </div>
      {tabs.map(({ id, content }) => (
        <div
          key={id}
          role="tabpanel"
          id={`${prefix}-panel-${id}`}
          aria-labelledby={`${prefix}-tab-${id}`}
          hidden={id !== current.id}
        >
          {shown.includes(id) && content}
        </div>
      ))}
    </div>
  );
}
