import { type ComponentProps, type ReactNode, useId } from 'react';

type Labelled = { label: string; hint?: ReactNode; onValue(value: string): void };

function Frame({ id, label, hint, children }: { id: string; label: string; hint: ReactNode; children: ReactNode }) {
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

function useControl({ label, hint, onValue }: Labelled) {
  const id = useId();
  const onChange = (event: { target: { value: string } }) => onValue(event.target.value);
  return { frame: { id, label, hint }, control: { id, onChange, 'aria-describedby': hint ? `${id}-hint` : undefined } };
}

export function Field({ label, hint, onValue, ...rest }: Labelled & ComponentProps<'input'>) {
  const { frame, control } = useControl({ label, hint, onValue });
  return (
    <Frame {...frame}>
      <input autoComplete="off" spellCheck={false} {...control} {...rest} />
    </Frame>
  );
}

export function TextField({ label, hint, onValue, ...rest }: Labelled & ComponentProps<'textarea'>) {
  const { frame, control } = useControl({ label, hint, onValue });
  return (
    <Frame {...frame}>
      <textarea rows={3} {...control} {...rest} />
    </Frame>
  );
}

export function SelectField({ label, hint, onValue, ...rest }: Labelled & ComponentProps<'select'>) {
  const { frame, control } = useControl({ label, hint, onValue });
  return (
    <Frame {...frame}>
      <select {...control} {...rest} />
    </Frame>
  );
}
