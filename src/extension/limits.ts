import { Buffer } from 'node:buffer';

/** Cluster API's own limit on a body. */
export const MAX_BODY_BYTES = 20 * 1024 * 1024;
/** Keeps every recursive walk of a body far from the end of the stack. */
export const MAX_NESTING = 200;
export const DEFAULT_TIMEOUT_SECONDS = 10;
export const MAX_TIMEOUT_SECONDS = 30;

/** Reads a stream to its end. Stops early and gives undefined once it holds more than `limit` bytes. */
export async function readBounded(stream: AsyncIterable<Uint8Array>, limit: number): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size).toString();
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, levels - 1));
  for (const key in value) {
    if (nestsDeeperThan((value as Record<string, unknown>)[key], levels - 1)) return true;
  }
  return false;
}
