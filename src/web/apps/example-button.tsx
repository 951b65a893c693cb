import { useMutation } from '@tanstack/react-query';
import { Sparkles } from 'lucide-react';
import { useNavigate } from 'react-router';
import { box } from '../box.js';
import { chatPath, newChatId } from '../paths.js';
import { Button } from '../ui/button.js';
import { ErrorNotice } from '../ui/notice.js';

const APP = 'example';
const SKILL = 'example-skill';

const startupScript = `# Runs once in each chat's sandbox, and again when this text changes.
mkdir -p output
export GREETING="Hello from the startup script"
echo "$GREETING"
`;

/** Makes what is missing of the example, and replaces nothing. */
async function createExample(): Promise<void> {
  const [skills, apps] = await Promise.all([box.skills.list(), box.apps.list()]);
  if (!skills.some((skill) => skill.name === SKILL)) await box.skills.create(SKILL, { template: 'pip' });
  if (!apps.some((app) => app.id === APP)) await box.apps.save({ id: APP, startupScript, skills: [SKILL] });
}

export function ExampleButton({ primary }: { primary?: boolean }) {
  const navigate = useNavigate();
  const create = useMutation({ mutationFn: createExample, onSuccess: () => navigate(chatPath(APP, newChatId())) });
  return (
    <>
      <Button
        tone={primary ? 'primary' : undefined}
        icon={Sparkles}
        busy={create.isPending}
        onClick={() => create.mutate()}
      >
        Try the example app
      </Button>
      <ErrorNotice error={create.error} />
    </>
  );
}
