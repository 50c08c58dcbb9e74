import { z } from 'zod';
import type { Cluster } from '../../api/cluster.js';
import type { HookVariable } from '../../api/hooks/index.js';
import { setOwn } from '../../json/index.js';
import { describeIssues, formatPath, listProblems } from '../problems.js';
import { toJson } from './to-json.js';

/** Variables by name. */
export type VariableSchemas = Readonly<Record<string, z.ZodType>>;

export type VariableValues<Schemas extends VariableSchemas> = { [Name in keyof Schemas]: z.output<Schemas[Name]> };

/** Parses the declared variables. Of two with one name, the later wins, as an override does. */
export function parseVariables<Schemas extends VariableSchemas>(
  schemas: Schemas | undefined,
  variables: readonly HookVariable[],
): VariableValues<Schemas> {
  const values: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [name, schema] of Object.entries(schemas ?? {})) {
    const given = variables.findLast((variable) => variable.name === name)?.value;
    const parsed = z.safeParse(schema, toJson(given));
    if (parsed.success) setOwn(values, name, parsed.data);
    else if (given === undefined) problems.push(missing(name));
    else problems.push(`variable ${describeIssues(parsed.error, [name])}`);
  }
  if (problems.length > 0) throw new Error(listProblems(problems));
  return values as VariableValues<Schemas>;
}

/** Parses variables from a Cluster's topology, for the hooks that are given a whole Cluster. */
export function clusterVariables<Schemas extends VariableSchemas>(
  schemas: Schemas,
  cluster: Cluster,
): VariableValues<Schemas> {
  return parseVariables(schemas, cluster.spec.topology?.variables ?? []);
}

function missing(name: string): string {
  const hint = "a patch gets only the variables that it discovers, and a validator those of the class's last patch";
  return `variable ${formatPath([name])} is required and the request lacks it (${hint})`;
}
