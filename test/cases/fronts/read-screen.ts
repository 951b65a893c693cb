// What a person learns from the command line's output, in the shape of the library's results.

const CUT_LOG = '… only the end of the log is kept\n';

const warningsIn = (text) => [...text.matchAll(/^! (.*)$/gm)].map(([, warning]) => warning);

function stepsIn(text) {
  const step = /^[✓✗·] (?:startup script|(.+?) entrypoint): (\w+)(?: in .+?)? \((.*)\)\n((?: {2}│ .*\n)*)/gm;
  return [...text.matchAll(step)].map(([, skill, word, reason, lines]) => {
    const log = lines.replace(/^ {2}│ /gm, '');
    const truncated = log.startsWith(CUT_LOG);
    return { skill, status: word === 'stopped' ? 'timeout' : word, reason, log: log.replace(CUT_LOG, ''), truncated };
  });
}

/** Of `run --verbose`, whose stderr is the setup, one line that sums it up, the command's own, and last words. */
export function readRun({ stdout, stderr }) {
  const [, setup, start, rest] = /^(.*?)· (\w+), ready in [^\n]*\n(.*)$/s.exec(stderr);
  const [lastWords, warnings, reason] = /^((?:! .*\n)*)(?:warmbox: The command ended: (.*)\.\n)?(?![\s\S])/m.exec(
    rest,
  ) ?? ['', ''];
  const own = { stdout, stderr: rest.slice(0, rest.length - lastWords.length) };
  return { start, steps: stepsIn(setup), warnings: warningsIn(setup + warnings), reason, ...own, live: own };
}

export function readPublished({ stdout, stderr }) {
  const [, words, name, versionId] = /^(Published|These files are) (.+)@([0-9a-f]{24})/.exec(stdout);
  return { name, versionId, created: words === 'Published', warnings: warningsIn(stderr) };
}

export function readError({ stderr }) {
  return { message: /^warmbox: (.*)\n$/ms.exec(stderr)[1] };
}
