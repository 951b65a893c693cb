import * as z from 'zod';
import { skillNameSchema } from '../../api/inputs.js';
import type { PackageLimits } from '../../api/options.js';
import { parseInput } from '../../api/parse-input.js';
import { type SkillTemplate, skillTemplates } from '../../api/warmbox.js';
import { fileOf, type Source } from '../items.js';
import { templateFiles } from '../templates.js';
import { createArchiveTree } from './archive-tree.js';

export function templateSource(name: string, template: SkillTemplate | undefined, limits: PackageLimits): Source {
  const files = templateFiles(
    parseInput(skillNameSchema, name, 'skill name'),
    parseInput(z.enum(skillTemplates).optional(), template, 'template'),
  );
  const tree = createArchiveTree(name, limits);
  for (const [path, text] of Object.entries(files)) tree.add(path, fileOf(Buffer.from(text)));
  return { label: name, name, root: tree.root, close() {} };
}
