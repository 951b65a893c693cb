import { skillFolder } from './folders.js';

let apps = 0;

/** Saves an app of its own and returns its first chat. `entrypoints` publishes and binds a skill for each. */
export async function chatWith(box, { entrypoints = {}, ...settings } = {}) {
  const skills = [];
  for (const [name, script] of Object.entries(entrypoints)) skills.push((await publish(box, name, script)).name);
  const id = `app-${++apps}`;
  await box.apps.save({ id, skills, ...settings });
  return box.chat(id, 'first');
}

export function publish(box, name, script, files = {}) {
  return box.skills.publish(skillFolder(name, { 'entrypoint.sh': script, ...files }));
}

/** Saves the chat's app again, with these settings changed. */
export async function change(box, chat, settings) {
  const { secretNames: _, updatedAt: __, ...app } = await box.apps.get(chat.app);
  await box.apps.save({ ...app, ...settings });
}

export const statuses = (report) => report.steps.map(({ status }) => status);

/** What a command prints. It must succeed. */
export async function output(chat, command, options) {
  const { stdout, stderr, exitCode, reason } = await chat.exec(command, options);
  if (exitCode !== 0) throw new Error(`${command} exited with ${exitCode} (${reason}): ${stderr}`);
  return stdout.replace(/\n$/, '');
}

/** How many processes in the chat's sandbox run `sleep <seconds>`. */
export async function sleepers(chat, seconds) {
  const list = await output(chat, `for p in /proc/[0-9]*; do tr '\\0' ' ' < $p/cmdline; echo; done 2>/dev/null`);
  return list.split('\n').filter((line) => line.trim() === `sleep ${seconds}`).length;
}

export async function statusOf(box, chat) {
  return (await box.chats.list({ app: chat.app })).items.find(({ id }) => id === chat.id)?.status;
}
