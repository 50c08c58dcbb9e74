import { symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { startProcess } from '../process.js';
import { findExecutable, searchPath } from './executable.js';
import type { InstallContext } from './installation.js';

export const condaPrograms = ['micromamba', 'mamba', 'conda'];

/** The installers on this machine, fastest first. Shell set-ups often name theirs in a variable and not on PATH. */
export function findCondaInstallers(env: NodeJS.ProcessEnv): string[] {
  const onPath = condaPrograms.map((name) => findExecutable(name, searchPath(env)));
  return [...new Set([...onPath, env.MAMBA_EXE, env.CONDA_EXE].flatMap((path) => path || []))];
}

export async function installFromCondaForge(
  installer: string,
  spec: string,
  folder: string,
  context: InstallContext,
): Promise<void> {
  const { env, onProgress, signal } = context;
  const what = `${spec} from conda-forge with ${basename(installer)}`;
  onProgress(`Installing ${what}; this happens once`);
  // The installers refuse a folder that exists, so the environment goes one level down.
  const args = [
    'create',
    '--yes',
    '--prefix',
    join(folder, 'env'),
    '--override-channels',
    '--channel',
    'conda-forge',
    spec,
  ];
  const child = startProcess(installer, args, { logPath: join(folder, 'install.log'), env });
  const started = Date.now();
  const ticker = setInterval(
    () => onProgress(`Still installing ${what} (${Math.round((Date.now() - started) / 1000)} s)`),
    15_000,
  );
  try {
    await child.waitUntilDone(signal);
  } finally {
    clearInterval(ticker);
  }
  await symlink('env/bin', join(folder, 'bin'));
}
