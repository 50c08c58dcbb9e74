import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';

export const MAX_FILE_BYTES = 64 * 1024 * 1024;
export const MAX_FILES = 20_000;
export const STANDARD_INPUT = '-';

export interface InputFile {
  path: string;
  /** Found in a folder, where other YAML may lie too, and not named by the user. */
  found: boolean;
}

export const displayName = (path: string): string => (path === STANDARD_INPUT ? '<stdin>' : path);

function attempt<T>(path: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw new Error(`${displayName(path)}: ${cause ?? (error as Error).message}`, { cause: error });
  }
}

/** Each file once, folders expanded in order of name. */
export function listFiles(paths: readonly string[]): InputFile[] {
  const files: InputFile[] = [];
  const seen = new Set<string>();
  const visit = (path: string, found: boolean): void => {
    const stats = path === STANDARD_INPUT ? undefined : attempt(path, () => statSync(path, { throwIfNoEntry: !found }));
    const isFolder = stats?.isDirectory();
    if (found && !isFolder && !(stats?.isFile() && /\.(ya?ml|json)$/i.test(path))) return;
    // A pipe, as from `<(helm template)`, has no real path.
    const identity = isFolder || stats?.isFile() ? realpathSync(path) : path;
    if (seen.has(identity)) return;
    if (seen.add(identity).size > MAX_FILES) throw new Error(`${path}: there are more than ${MAX_FILES} files`);
    if (!isFolder) files.push({ path, found });
    for (const name of isFolder ? attempt(path, () => readdirSync(path)).sort() : []) {
      if (!name.startsWith('.') && name !== 'node_modules') visit(join(path, name), true);
    }
  };
  for (const path of paths) visit(path, false);
  return files;
}

function readChunk(descriptor: number): Buffer {
  const chunk = Buffer.allocUnsafe(256 * 1024);
  for (;;) {
    try {
      return chunk.subarray(0, readSync(descriptor, chunk));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return chunk.subarray(0, 0);
      if (code !== 'EAGAIN') throw error;
      // Standard input can be a non-blocking pipe whose writer is slow.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

function readBytes(path: string): Buffer {
  const descriptor = path === STANDARD_INPUT ? 0 : openSync(path, 'r');
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for (let chunk = readChunk(descriptor); chunk.length > 0; chunk = readChunk(descriptor)) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw new Error(`is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`);
      chunks.push(Buffer.from(chunk));
    }
    return Buffer.concat(chunks);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

/** By its byte order mark, or else by where the zeros of a first ASCII character are. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : 'utf-8';
}

/** A file's text with LF for every line end, and without byte order marks, which joined files have in the middle. */
export function readText(path: string): string {
  const bytes = attempt(path, () => readBytes(path));
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true })
      .decode(bytes)
      .replace(/\r\n?/g, '\n')
      .replace(/^\ufeff/gm, '');
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lossy.slice(0, lossy.indexOf('\ufffd')).split('\n').length;
    throw new Error(`${displayName(path)}:${line}: the text is not ${encoding.toUpperCase()}; save it as UTF-8`);
  }
}
