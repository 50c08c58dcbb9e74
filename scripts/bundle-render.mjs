// Loading the engine's two hundred modules takes Node longer than rendering a class, so `render` gets them as one.
// The bundle lies as deep in dist as the modules that find files by their own URL.
import { relative, resolve } from 'node:path';
import { build } from 'esbuild';

const outfile = 'dist/cli/render-bundle.js';

/** What is loaded on demand stays so, and stays the same module that a user's extension imports. */
const keepLazy = {
  name: 'keep-lazy',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      return { path: `./${relative('dist/cli', resolve(resolveDir, path)).replaceAll('\\', '/')}`, external: true };
    }),
};

await build({
  entryPoints: ['dist/authoring/render/index.js'],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  plugins: [keepLazy],
  logLevel: 'warning',
});
