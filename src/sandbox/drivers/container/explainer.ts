import type { WarmboxError } from '../../../api/errors.js';

type Call<Args extends unknown[], T> = (...args: Args) => Promise<T>;

/** Makes a wrapper for a driver's calls, which turns an engine's errors into ones that name the cure. */
export function explainer(
  explain: (error: unknown) => WarmboxError,
): <Args extends unknown[], T>(call: Call<Args, T>) => Call<Args, T> {
  return (call) =>
    (...args) =>
      call(...args).catch((error) => Promise.reject(explain(error)));
}
