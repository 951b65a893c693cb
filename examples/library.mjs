// Two turns of one chat: the first runs the setup, the second skips it.
import { fileURLToPath } from 'node:url';
import { Warmbox } from 'warmbox';

const box = await Warmbox.open();
try {
  const { name } = await box.skills.publish(fileURLToPath(new URL('skills/csv-report', import.meta.url)));
  await box.apps.save({ id: 'library-example', startupScript: 'export GROUP_BY=city', skills: [name] });

  const chat = box.chat('library-example', `chat-${Date.now()}`);
  const uploads = ['city,visitors\nOslo,12\nLima,30\nOslo,8\n', 'city,visitors\nPune,5\nPune,9\n'];
  for (const data of uploads) {
    const report = await chat.prepare({ files: [{ name: 'visits.csv', data }] });
    console.log(`${report.start} start in ${report.durationMs.toFixed(1)} ms`);
    for (const step of report.steps)
      console.log(`  ${step.skill ?? 'startup script'}: ${step.status} (${step.reason})`);

    const { stdout, stderr } = await chat.exec('skills/csv-report/report "$FILE" --by "$GROUP_BY"', {
      env: { FILE: report.files[0] },
    });
    console.log(stdout || stderr);
  }
  await chat.remove();
} finally {
  await box.close();
}
