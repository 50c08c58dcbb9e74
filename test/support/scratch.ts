import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty directory that is removed after the current test. */
export function scratchDirectory(): string {
  const path = mkdtempSync(join(tmpdir(), 'topologist-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}
