import { Search } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { useDebouncedCallback } from 'use-debounce';

export function SearchBox({ label, value, onValue }: { label: string; value: string; onValue(value: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  const change = useDebouncedCallback(onValue, 150);
  useEffect(() => {
    if (input.current && document.activeElement !== input.current) input.current.value = value;
  }, [value]);
  return (
    <div className="search-box">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        onChange={(event) => change(event.target.value)}
      />
    </div>
  );
}
