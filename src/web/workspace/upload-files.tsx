import { useMutation } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { refresh } from '../queries.js';
import { Dialog } from '../ui/dialog.js';
import { FileButton } from '../ui/file-button.js';
import type { FileSource } from './file-queries.js';

/** Uploads to the top folder, and asks before it replaces anything. */
export function UploadFiles({ source: { files } }: { source: FileSource }) {
  const write = async (chosen: File[]) => {
    for (const file of chosen) await files.write(file.name, file);
    await refresh('files');
  };
  const upload = useMutation({
    mutationFn: async (chosen: File[]) => {
      const taken = new Set((await files.list()).map((entry) => entry.name));
      const clashes = chosen.map((file) => file.name).filter((name) => taken.has(name));
      if (clashes.length === 0) await write(chosen);
      return clashes;
    },
  });
  const chosen = upload.variables ?? [];
  return (
    <>
      <FileButton icon={Upload} label="Upload files" busy={upload.isPending} onFiles={upload.mutate} />
      {upload.error && (
        <Dialog
          title="The upload failed"
          action="Try again"
          onAction={() => upload.mutate(chosen)}
          onClose={upload.reset}
        >
          <p className="muted">{upload.error.message}</p>
        </Dialog>
      )}
      {upload.data && upload.data.length > 0 && (
        <Dialog title="Replace files?" action="Replace" danger onAction={() => write(chosen)} onClose={upload.reset}>
          <p className="muted">These are here already: {upload.data.join(', ')}.</p>
        </Dialog>
      )}
    </>
  );
}
