export interface BackoffOptions {
  /** The wait after the first failure. It doubles with each further one. */
  baseMs: number;
  maxMs: number;
}

export function backoffMs({ baseMs, maxMs }: BackoffOptions, failures: number): number {
  return Math.min(maxMs, baseMs * 2 ** Math.min(failures - 1, 64));
}

/** Between half of `ms` and all of it. */
export function jitter(ms: number): number {
  return ms * (0.5 + Math.random() / 2);
}
