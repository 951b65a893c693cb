import { DEFAULT_SETUP_TIMEOUT_SECONDS, MAX_SETUP_TIMEOUT_SECONDS } from '../../api/inputs.js';
import { Choices } from '../ui/choices.js';
import { CodeEditor } from '../ui/code-editor.js';
import { Field, TextField } from '../ui/field.js';
import { Card } from '../ui/page.js';
import { type AppForm, limitLabels } from './app-form.js';
import { Bindings } from './bindings.js';
import { VariableRows } from './variable-rows.js';

const networks = [
  { value: 'public', title: 'Public', text: 'The internet, but no private address.' },
  { value: 'allow', title: 'Allow list', text: 'Only the hosts that you name.' },
  { value: 'none', title: 'None', text: 'No connections at all.' },
] as const;

type TextName = { [Name in keyof AppForm]: string extends AppForm[Name] ? Name : never }[keyof AppForm];

type Props = { form: AppForm; isNew: boolean; onChange(changes: Partial<AppForm>): void };

export function AppFields({ form, isNew, onChange }: Props) {
  const text = (name: TextName) => ({ value: form[name], onValue: (value: string) => onChange({ [name]: value }) });
  return (
    <div className="stack">
      {isNew && (
        <div className="card padded">
          <Field
            label="App id"
            autoFocus
            placeholder="analyst"
            hint="Letters, digits, “.”, “_” and “-”."
            {...text('id')}
          />
        </div>
      )}
      <Card title="Startup script (sh)" lead="Runs once in /workspace, and again whenever its text changes." flush>
        <div className="script-editor">
          <CodeEditor
            label="Startup script (sh)"
            fileName="startup.sh"
            placeholder="pip install pandas"
            {...text('startupScript')}
          />
        </div>
      </Card>
      <Bindings bindings={form.skills} onChange={(skills) => onChange({ skills })} />
      <Card title="Environment" lead="Steps and commands see these. Changing them reruns no step.">
        <VariableRows noun="variable" rows={form.env} onChange={(env) => onChange({ env })} />
      </Card>
      <Card title="Secrets" lead="Masked in output and never shown again. Code in the sandbox can still read them.">
        <VariableRows noun="secret" rows={form.secrets} onChange={(secrets) => onChange({ secrets })} />
      </Card>
      <Card title="Network">
        <Choices label="Network" options={networks} value={form.network} onValue={(network) => onChange({ network })} />
        {form.network === 'allow' && (
          <TextField
            label="Allowed hosts"
            className="mono"
            spellCheck={false}
            hint="One a line: api.example.com, *.example.org or 10.0.0.5:5432."
            {...text('allow')}
          />
        )}
      </Card>
      <Card title="Setup">
        <div className="fields">
          <Field
            label="Setup timeout (s)"
            inputMode="numeric"
            placeholder={`The skill’s own, or ${DEFAULT_SETUP_TIMEOUT_SECONDS}`}
            hint={`For each step, up to ${MAX_SETUP_TIMEOUT_SECONDS}.`}
            {...text('setupTimeoutSeconds')}
          />
          <Field
            label="Spares"
            inputMode="numeric"
            placeholder="Default"
            hint="Sandboxes set up ahead."
            {...text('spares')}
          />
          <Field label="Image" placeholder="Default" hint="Docker and Kubernetes." {...text('image')} />
        </div>
        <label className="choice">
          <input
            type="checkbox"
            checked={form.snapshot}
            onChange={({ target }) => onChange({ snapshot: target.checked })}
          />
          <span>
            <strong>Snapshot</strong>
            <small>
              Run the steps once for the whole app, and give each new chat a private copy. Leave it off if a step makes
              secrets that chats must not share.
            </small>
          </span>
        </label>
      </Card>
      <Card title="Limits" lead="For each sandbox, from its next wake.">
        <div className="fields">
          {Object.entries(limitLabels).map(([name, label]) => (
            <Field
              key={name}
              label={label}
              inputMode="decimal"
              placeholder="Default"
              value={form.limits[name]}
              onValue={(value) => onChange({ limits: { ...form.limits, [name]: value } })}
            />
          ))}
        </div>
      </Card>
      <Card title="Model">
        <TextField
          label="Instructions"
          hint="The system prompt. The skills are listed after it."
          {...text('instructions')}
        />
      </Card>
    </div>
  );
}
