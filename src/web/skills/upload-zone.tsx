import { useMutation } from '@tanstack/react-query';
import { FileArchive, FolderUp, Upload } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { useDropzone } from 'react-dropzone';
import { box } from '../box.js';
import { refresh } from '../queries.js';
import { Button } from '../ui/button.js';
import { Field } from '../ui/field.js';
import { Form } from '../ui/form.js';
import { Loading } from '../ui/loaded.js';
import { ErrorNotice, Notice } from '../ui/notice.js';
import { type Package, packagesOf } from './packages.js';
import { PublishedNotice } from './published-notice.js';

export function UploadZone() {
  const [drop, setDrop] = useState<{ number: number; packages: Package[] }>({ number: 0, packages: [] });
  const take = (files: (File & { relativePath?: string })[]) => {
    const chosen = files.map((file) => ({ file, path: file.webkitRelativePath || file.relativePath || file.name }));
    setDrop({ number: drop.number + 1, packages: packagesOf(chosen) });
  };
  const zone = useDropzone({ onDrop: take, noClick: true, noKeyboard: true });
  const folderInput = useRef<HTMLInputElement>(null);
  return (
    <>
      <div {...zone.getRootProps({ className: zone.isDragActive ? 'drop-zone active' : 'drop-zone' })}>
        <span className="empty-icon">
          <Upload />
        </span>
        <div className="grow">
          <strong>Drop a skill here to publish it</strong>
          <p className="muted">A folder with a SKILL.md, or a .zip, .skill or .tar.gz of one.</p>
        </div>
        <div className="row wrap">
          <Button icon={FileArchive} onClick={zone.open}>
            Choose archive
          </Button>
          <Button icon={FolderUp} onClick={() => folderInput.current?.click()}>
            Choose folder
          </Button>
        </div>
        <input {...zone.getInputProps({ hidden: true, style: { display: 'none' } })} />
      </div>
      <input
        ref={folderInput}
        type="file"
        hidden
        {...{ webkitdirectory: '' }}
        onChange={({ target }) => {
          take([...(target.files ?? [])]);
          target.value = '';
        }}
      />
      {drop.number > 0 && drop.packages.length === 0 && <Notice tone="warning">That holds no files.</Notice>}
      {drop.packages.map((item) => (
        <Publishing key={`${drop.number}/${item.name}`} item={item} />
      ))}
    </>
  );
}

function Publishing({ item }: { item: Package }) {
  const [encoding, setEncoding] = useState('gbk');
  const { mutate, data, error } = useMutation({
    // One at a time, however many were dropped.
    scope: { id: 'publish' },
    mutationFn: async (zipEncoding?: string) => box.skills.publish(await item.archive(), { zipEncoding }),
    onSuccess: () => refresh('skills'),
  });
  useEffect(() => mutate(undefined), [mutate]);
  if (data) return <PublishedNotice result={data} />;
  if (!error) return <Loading label={`Publishing ${item.name}`} />;
  return (
    <>
      <ErrorNotice error={error} />
      {error.message.includes('--zip-encoding') && (
        <Form className="row bottom" onSubmit={() => mutate(encoding)}>
          <Field label={`Encoding of the names in ${item.name}`} required value={encoding} onValue={setEncoding} />
          <Button type="submit">Try again</Button>
        </Form>
      )}
    </>
  );
}
