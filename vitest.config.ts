import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = fileURLToPath(new URL('./src', import.meta.url));

export default defineConfig({
  resolve: { alias: [{ find: /^topologist\/([a-z-]+)$/, replacement: `${source}/$1/index.ts` }] },
  test: {
    include: ['test/**/*.test.ts', 'extensions/**/*.test.ts'],
    // Many files start a control plane of their own, so more workers only starve each other.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
