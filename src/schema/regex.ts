import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import type { Steps } from './limits.js';
import { once } from './memo.js';

export type Regex = RE2JS;

const MAX_PATTERN_LENGTH = 16_384;

// Loaded on first use, because most commands never meet a pattern.
const re2 = once(() => createRequire(import.meta.url)('re2js') as typeof import('re2js'));

/**
 * Compiles RE2 syntax, as Go reads it. Returns the reason if the pattern is not valid.
 * @throws LimitError
 */
export function compileRegex(pattern: string, steps: Steps): Regex | string {
  if (pattern.length > MAX_PATTERN_LENGTH) return `it is longer than ${MAX_PATTERN_LENGTH} characters`;
  steps.spend(100 + pattern.length * 4);
  let regex: Regex;
  try {
    regex = re2().RE2JS.compile(pattern);
  } catch (error) {
    return (error as Error).message.replace('error parsing regexp: ', '').slice(0, 300);
  }
  steps.spend(regex.programSize() * 2);
  return regex;
}
