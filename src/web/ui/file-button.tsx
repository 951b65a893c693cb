import type { LucideIcon } from 'lucide-react';
import { useRef } from 'react';
import { IconButton } from './button.js';

type Props = { icon: LucideIcon; label: string; busy?: boolean; onFiles(files: File[]): void };

export function FileButton({ onFiles, ...button }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Or choosing the same file again would be no change.
          target.value = '';
        }}
      />
    </>
  );
}
