import type { Report } from './measure.js';

const { run }: { run(report: Report): Promise<void> } = await import(
  new URL(`${process.argv[2]}.js`, import.meta.url).href
);
await run((row) => process.send?.(row));
process.disconnect();
