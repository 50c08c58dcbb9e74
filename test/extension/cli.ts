import { execFile } from 'node:child_process';
import { resolve } from 'node:path';

export function run(file, args, options = {}): Promise<{ code: number; stdout: string; stderr: string }> {
  return new Promise((done) => {
    execFile(file, args, options, (error, stdout, stderr) => done({ code: error ? error.code : 0, stdout, stderr }));
  });
}

/** The built `topologist extension`. */
export const extensionCommand = (...args) => run(process.execPath, [resolve('dist/cli/main.js'), 'extension', ...args]);
