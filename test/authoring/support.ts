import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { scratchDirectory } from '../support/scratch.js';

/** Runs the built command. */
export function topologist(args: string[], { input = '', ...options } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((done) => {
    const env = { ...process.env, FORCE_COLOR: '0', ...options.env };
    const child = execFile(
      process.execPath,
      [resolve('dist/cli/main.js'), ...args],
      { ...options, env },
      (error, stdout, stderr) => done({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

export const toYaml = (...objects) =>
  objects.map((object) => stringify(object, { compat: 'yaml-1.1', aliasDuplicateObjects: false })).join('---\n');

/** A new folder with the given files. A list of objects is written as YAML. */
export function folderWith(files: Record<string, string | Buffer | object[]>): string {
  const folder = scratchDirectory();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), Array.isArray(content) ? toYaml(...content) : content);
  }
  return folder;
}

export const fileWith = (content: string | Buffer | object[]) => join(folderWith({ 'in.yaml': content }), 'in.yaml');

/** The line, counted from 1, on which `needle` first stands. */
export const lineOf = (text: string, needle: string) => text.split('\n').findIndex((line) => line.includes(needle)) + 1;
