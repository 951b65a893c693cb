/** Durations are reported to a hundredth of a millisecond. */
export function roundMs(ms: number): number {
  return Math.round(ms * 100) / 100;
}
