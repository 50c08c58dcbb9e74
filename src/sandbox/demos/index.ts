import type { Demo } from './demo.js';

/** The values of `--demo`. Each is loaded on use, so that `--help` stays quick. */
export const demos = {
  lifecycle: async () => (await import('./lifecycle.js')).playLifecycle,
  rollout: async () => (await import('./rollout.js')).playRollout,
} satisfies Record<string, () => Promise<Demo>>;

export type DemoName = keyof typeof demos;
