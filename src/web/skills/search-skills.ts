import type { Skill } from '../../client/index.js';

/** Matches by name come before matches by description. */
export function searchSkills(skills: Skill[], text: string): Skill[] {
  const has = (field: string) => field.toLowerCase().includes(text.trim().toLowerCase());
  return [
    ...skills.filter((skill) => has(skill.name)),
    ...skills.filter((skill) => !has(skill.name) && has(skill.description)),
  ];
}
