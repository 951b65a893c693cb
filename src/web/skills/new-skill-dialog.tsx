import { useState } from 'react';
import { useNavigate } from 'react-router';
import type { SkillTemplate } from '../../client/index.js';
import { box } from '../box.js';
import { draftPath } from '../paths.js';
import { Choices } from '../ui/choices.js';
import { Dialog } from '../ui/dialog.js';
import { Field } from '../ui/field.js';

const templates = [
  { value: 'plain', title: 'Plain', text: 'Instructions, with nothing to install.' },
  { value: 'pip', title: 'Python', text: 'An entrypoint that installs packages with pip.' },
  { value: 'npm', title: 'Node', text: 'An entrypoint that installs packages with npm.' },
] as const;

export function NewSkillDialog({ onClose }: { onClose(): void }) {
  const navigate = useNavigate();
  const [name, setName] = useState('');
  const [template, setTemplate] = useState<SkillTemplate>('plain');
  const create = async () => navigate(draftPath((await box.skills.create(name.trim(), { template })).name));
  return (
    <Dialog title="New skill" action="Create and edit" onAction={create} onClose={onClose}>
      <Field label="Name" required placeholder="pdf-report" value={name} onValue={setName} />
      <Choices<SkillTemplate> label="Template" options={templates} value={template} onValue={setTemplate} />
    </Dialog>
  );
}
