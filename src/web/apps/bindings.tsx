import { useQuery } from '@tanstack/react-query';
import { ArrowDown, ArrowUp, Plus, X } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { shortId } from '../format.js';
import { skillPath } from '../paths.js';
import { allSkillsQuery, versionsQuery } from '../queries.js';
import { searchSkills } from '../skills/search-skills.js';
import { VersionOptions } from '../skills/version-options.js';
import { Button, IconButton } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Field } from '../ui/field.js';
import { Loaded } from '../ui/loaded.js';
import { Card } from '../ui/page.js';
import { ShowMore, useFirst } from '../ui/show-more.js';

function parseBinding(binding: string): { name: string; pin: string } {
  const [name = '', pin = ''] = binding.split('@');
  return { name, pin };
}

export function Bindings({ bindings, onChange }: { bindings: string[]; onChange(bindings: string[]): void }) {
  const [picking, setPicking] = useState(false);
  const add = (
    <Button small icon={Plus} onClick={() => setPicking(true)}>
      Bind skills
    </Button>
  );
  return (
    <Card title="Skills" lead="Their entrypoints run in this order, after the startup script." actions={add} flush>
      <ol className="rows">
        {bindings.length === 0 && <li className="muted">No skill is bound.</li>}
        {bindings.map((binding, index) => {
          const { name, pin } = parseBinding(binding);
          const others = bindings.toSpliced(index, 1);
          const move = (by: number) => onChange(others.toSpliced(index + by, 0, binding));
          return (
            <li key={name} className="wrap">
              <span className="ordinal">{index + 1}</span>
              <Link className="name clip grow basis" to={skillPath(name)}>
                {name}
              </Link>
              <div className="row tight">
                <PinSelect
                  name={name}
                  pin={pin}
                  onPin={(id) => onChange(bindings.with(index, id ? `${name}@${id}` : name))}
                />
                <IconButton icon={ArrowUp} label={`Move ${name} up`} disabled={index === 0} onClick={() => move(-1)} />
                <IconButton
                  icon={ArrowDown}
                  label={`Move ${name} down`}
                  disabled={index === others.length}
                  onClick={() => move(1)}
                />
                <IconButton icon={X} label={`Unbind ${name}`} onClick={() => onChange(others)} />
              </div>
            </li>
          );
        })}
      </ol>
      {picking && (
        <SkillPicker
          bound={bindings.map((binding) => parseBinding(binding).name)}
          onPick={(names) => onChange([...bindings, ...names])}
          onClose={() => setPicking(false)}
        />
      )}
    </Card>
  );
}

function PinSelect({ name, pin, onPin }: { name: string; pin: string; onPin(versionId: string): void }) {
  // Read when it is about to be used, or an app would cost a request for each of its bindings.
  const [wanted, setWanted] = useState(false);
  const { data: versions = [] } = useQuery({ ...versionsQuery(name), enabled: wanted });
  return (
    <select
      className="pin"
      aria-label={`Version of ${name}`}
      value={pin}
      onPointerEnter={() => setWanted(true)}
      onFocus={() => setWanted(true)}
      onChange={({ target }) => onPin(target.value)}
    >
      <option value="">Follow current</option>
      {pin && !versions.some((version) => version.versionId === pin) && <option value={pin}>Pin {shortId(pin)}</option>}
      <VersionOptions versions={versions} prefix="Pin " />
    </select>
  );
}

function SkillPicker({ bound, onPick, onClose }: { bound: string[]; onPick(names: string[]): void; onClose(): void }) {
  const skills = useQuery(allSkillsQuery);
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState<string[]>([]);
  const found = useFirst(searchSkills(skills.data ?? [], search).filter((skill) => !bound.includes(skill.name)));
  const toggle = (name: string) =>
    setPicked(picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name]);
  return (
    <Dialog title="Bind skills" action="Bind" onAction={() => onPick(picked)} onClose={onClose}>
      <Field label="Search" type="search" value={search} onValue={setSearch} />
      <Loaded query={skills}>
        {({ length }) => (
          <div className="picker">
            {found.items.length === 0 && (
              <p className="muted">{length === 0 ? 'No skill is published yet.' : 'No unbound skill matches.'}</p>
            )}
            {found.items.map(({ name, description }) => (
              <label key={name} className="choice">
                <input type="checkbox" checked={picked.includes(name)} onChange={() => toggle(name)} />
                <span>
                  <strong className="clip">{name}</strong>
                  <small className="clip">{description}</small>
                </span>
              </label>
            ))}
            <ShowMore pages={found} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
