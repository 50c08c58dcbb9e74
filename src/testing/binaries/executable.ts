import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The first executable file of that name in the directories. */
export function findExecutable(name: string, directories: readonly (string | undefined)[]): string | undefined {
  return directories.flatMap((directory) => (directory ? resolve(directory, name) : [])).find(isExecutable);
}

export function searchPath(env: NodeJS.ProcessEnv): string[] {
  return env.PATH?.split(delimiter) ?? [];
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
