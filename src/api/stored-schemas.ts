import { createRequire } from 'node:module';
import type { Schema } from '../schema/schema.js';

/**
 * The structural schemas of the Cluster API kinds, by kind. They are generated from the zod schemas and read from a
 * file, because loading zod would take a command as long as all its other work.
 */
export function storedSchemas(): Readonly<Record<string, Schema>> {
  return createRequire(import.meta.url)('../../deploy/schemas/structural.json');
}
