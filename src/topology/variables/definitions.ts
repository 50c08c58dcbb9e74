import type { TemplateMetadata } from '../../api/index.js';
import { withinLimits } from '../../schema/limits.js';
import { validateLabelsAndAnnotations } from '../../schema/metadata.js';
import type { Problem } from '../../schema/problem.js';
import { prune } from '../../schema/prune.js';
import { branchSchemas, childSchemas, type Schema } from '../../schema/schema.js';
import { validate } from '../../schema/validate.js';
import { readSchema } from './read-schema.js';
import { structureProblems } from './structure.js';

/** A variable as a ClusterClass or a DiscoverVariables extension writes it. */
export interface VariableDefinition {
  name: string;
  required?: boolean;
  schema: { openAPIV3Schema: object };
  deprecatedV1Beta1Metadata?: TemplateMetadata;
}

/** Checks names, schemas, CEL rules and the values inside schemas. `path` is that of the list, such as `spec.variables`. */
export function validateVariableDefinitions(
  definitions: readonly VariableDefinition[] | undefined,
  _oldDefinitions: readonly VariableDefinition[] | undefined,
  path: string,
): Problem[] {
  const seen = new Set<string>();
  return (definitions ?? []).flatMap(({ name, schema, deprecatedV1Beta1Metadata }) => {
    const at = `${path}[${name}]`;
    const fault = seen.has(name) ? 'is defined more than once' : nameFault(name);
    seen.add(name);
    return [
      ...(fault ? [{ path: `${at}.name`, message: fault }] : []),
      ...validateLabelsAndAnnotations(deprecatedV1Beta1Metadata, `${at}.deprecatedV1Beta1Metadata`),
      ...schemaProblems(schema?.openAPIV3Schema ?? {}, `${at}.schema.openAPIV3Schema`),
    ];
  });
}

function nameFault(name: string | undefined): string | undefined {
  if (!name) return 'is required';
  if (name === 'builtin') return 'is reserved for the builtin variables';
  return name.includes('.') ? 'must not contain ".", which patches use to reach into a variable' : undefined;
}

function schemaProblems(written: object, path: string): Problem[] {
  const { schema, problems: unreadable } = readSchema(written);
  if (unreadable.length > 0) return unreadable.map((problem) => ({ ...problem, path: path + problem.path }));
  const structural = structureProblems(schema, path);
  if (structural.length > 0) return structural;
  return withinLimits(path, () => sampleProblems(schema, path, true));
}

/** Checks each default, example and enum value against the schema that holds it. */
function sampleProblems(schema: Schema, path: string, checkDefault: boolean): Problem[] {
  const { default: value, example } = schema;
  const at = `${path}.default`;
  const ofDefault =
    checkDefault && value !== undefined
      ? [...prune(value, schema, { path: at }).pruned, ...validate(value, schema, { path: at, oldValue: value })]
      : [];
  return [
    ...ofDefault,
    ...(example === undefined ? [] : validate(example, schema, { path: `${path}.example` })),
    ...(schema.enum ?? []).flatMap((each, index) =>
      each === null ? [] : validate(each, schema, { path: `${path}.enum[${index}]` }),
    ),
    // Kubernetes does not look at the defaults of a map's values.
    ...[...childSchemas(schema, path), ...branchSchemas(schema, path)].flatMap(([child, childPath]) =>
      sampleProblems(child, childPath, checkDefault && child !== schema.additionalProperties),
    ),
  ];
}
