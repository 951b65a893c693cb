import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { retryFailed } from '../queries.js';
import { Button } from '../ui/button.js';
import { Field } from '../ui/field.js';
import { Form } from '../ui/form.js';
import { ErrorNotice, Notice } from '../ui/notice.js';
import { signIn } from './session.js';

export function SignIn() {
  const [key, setKey] = useState('');
  const [search] = useSearchParams();
  const submit = useMutation({
    mutationFn: () => signIn(key.trim()),
    onSuccess: retryFailed,
  });
  return (
    <main className="sign-in">
      <Form className="card padded stack" onSubmit={submit.mutate}>
        <img src="/favicon.svg" alt="" width={40} height={40} />
        <div>
          <h1>Sign in to warmbox</h1>
          <p className="muted">
            Open the link that <code>warmbox serve</code> printed, or paste a key.
          </p>
        </div>
        {search.has('signin') && <Notice tone="warning">That sign-in link was used already, or has expired.</Notice>}
        <Field
          label="API key"
          type="password"
          required
          autoFocus
          value={key}
          onValue={setKey}
          hint={
            <>
              Make one with <code>warmbox key create</code>.
            </>
          }
        />
        <ErrorNotice error={submit.error} />
        <Button type="submit" tone="primary" busy={submit.isPending}>
          Sign in
        </Button>
      </Form>
    </main>
  );
}
