import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { scratchDirectory } from '../support/scratch.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

it("the tutorial's files compile against the built package, and its test passes", async () => {
  const cwd = scratchDirectory();
  const page = readFileSync(join(root, 'docs/operator-tutorial.md'), 'utf8');
  const files = [...page.matchAll(/^`([\w.]+)`\n\n```\w+\n(.*?)^```$/gms)];
  expect(files.map(([, name]) => name)).toEqual(['tsconfig.json', 'greeter.ts', 'main.ts', 'greeter.test.ts']);
  for (const [, name, text] of files) writeFileSync(join(cwd, name), text);
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(root, join(cwd, 'node_modules/topologist'));
  for (const name of ['zod', '@types']) symlinkSync(join(root, 'node_modules', name), join(cwd, 'node_modules', name));
  const run = (program, ...args) =>
    promisify(execFile)(program, args, { cwd }).catch((error) => expect.unreachable(error.stdout + error.stderr));

  await run(join(root, 'node_modules/.bin/tsc'));
  expect(JSON.parse((await run(process.execPath, 'dist/main.js', 'crd')).stdout).metadata.name).toBe(
    'greetings.example.com',
  );
  expect((await run(process.execPath, '--test', '--test-reporter=tap', 'dist/greeter.test.js')).stdout).toContain(
    '# pass 1\n',
  );
});
