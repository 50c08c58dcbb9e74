import { z } from 'zod';

const count = z.string().regex(/^\d+$/, 'must be a whole number').transform(Number);
const version = z.string().regex(/^v\d+\.\d+(\.\d+)?$/, 'must be like v1.34 or v1.34.2');

function listOf<Item extends z.ZodType<unknown, string>>(item: Item) {
  return z
    .string()
    .transform((text) => text.split(',').map((each) => each.trim()))
    .pipe(z.array(item));
}

// Strict, because a misspelt setting would otherwise switch its rule off.
const settingsSchema = z.strictObject({
  allowedVersions: listOf(version).optional(),
  controlPlaneReplicas: listOf(count).optional(),
  maxReplicasPerGroup: count.optional(),
  maxWorkers: count.optional(),
});

export function readPolicy(settings: Readonly<Record<string, string>>): z.output<typeof settingsSchema> {
  return z.object({ settings: settingsSchema }).parse({ settings }).settings;
}
