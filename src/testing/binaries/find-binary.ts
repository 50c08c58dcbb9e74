import type { BinaryName } from './catalog.js';
import { findExecutable, searchPath } from './executable.js';

export interface FindBinaryOptions {
  /** Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** Told about slow steps. Default: writes to standard error. */
  onProgress?: (message: string) => void;
  signal?: AbortSignal;
}

export async function findBinary(name: BinaryName, { env = process.env }: FindBinaryOptions = {}): Promise<string> {
  const found = findExecutable(name, [env.KUBEBUILDER_ASSETS, ...searchPath(env)]);
  if (found) return found;
  throw new Error(`${name} is neither in KUBEBUILDER_ASSETS nor on PATH`);
}
