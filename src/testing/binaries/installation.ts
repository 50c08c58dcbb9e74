import { readlinkSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryDirectory } from '../watchdog.js';
import { findExecutable } from './executable.js';

export interface InstallContext {
  env: NodeJS.ProcessEnv;
  onProgress: (message: string) => void;
  signal: AbortSignal;
}

/** One way of getting a program into the cache. */
export interface Installation {
  /** Where the result goes. The program is then in its `bin` folder. */
  target: string;
  /** Fills an empty folder, which stays where it is: conda's environments cannot be moved. */
  fill(folder: string, context: InstallContext): Promise<void>;
}

export function findInstalled(name: string, target: string): string | undefined {
  return findExecutable(name, [`${target}/bin`]);
}

/**
 * Installs the program `name` unless another process does so first. The target is a symbolic link that appears only
 * when its folder is complete, so nobody sees half an installation. The lock merely saves a second download.
 */
export async function installOnce(
  name: string,
  { target, fill }: Installation,
  context: InstallContext,
): Promise<string> {
  await mkdir(dirname(target), { recursive: true });
  const unlock = await lock(`${target}.lock`, name, context);
  try {
    const installed = findInstalled(name, target);
    if (installed) return installed;
    const folder = await temporaryDirectory(`${basename(target)}.`, dirname(target));
    try {
      await fill(folder.path, context);
      if (!findInstalled(name, folder.path)) throw new Error(`the installation holds no ${name}`);
      // What is there without the program is the remains of a damaged cache.
      if (!findInstalled(name, target)) await rm(target, { recursive: true, force: true });
      if (await createLink(basename(folder.path), target)) folder.keep();
      else await folder.remove();
    } catch (error) {
      await folder.remove();
      throw error;
    }
    return `${target}/bin/${name}`;
  } finally {
    await unlock();
  }
}

/** The lock is a symbolic link to its holder's process id, which is created in one step. */
async function lock(path: string, name: string, { onProgress, signal }: InstallContext): Promise<() => Promise<void>> {
  const unlock = () => rm(path, { force: true });
  let announced = false;
  while (!(await createLink(String(process.pid), path))) {
    const holder = livingHolder(path);
    if (holder === undefined) {
      await unlock();
      continue;
    }
    if (!announced) onProgress(`Waiting for process ${holder} to install ${name} (it holds ${path})`);
    announced = true;
    await sleep(100, undefined, { signal });
  }
  return unlock;
}

function livingHolder(lockPath: string): number | undefined {
  try {
    const pid = Number(readlinkSync(lockPath));
    process.kill(pid, 0);
    return pid;
  } catch {
    return undefined;
  }
}

async function createLink(content: string, path: string): Promise<boolean> {
  try {
    await symlink(content, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
