import * as z from 'zod';

/** Skips work that only pays off in a process that lives long. Call it just before the store is loaded. */
export function startQuickly(): void {
  // Compiling a schema costs more than the one time that it is used.
  z.config({ jitless: true });

  // libsql makes a whole diagnostic report to guess the C library, then corrects the guess by a cheaper look.
  const { getReport } = process.report;
  process.report.getReport = () => {
    process.report.getReport = getReport;
    return {};
  };
}
