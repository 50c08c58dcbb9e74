import type { ExtensionCaller } from '../../api/hooks/index.js';
import type { ClusterClass, ClusterClassStatusVariable } from '../../api/index.js';
import { messageOf } from '../../core/index.js';
import {
  mergeVariableDefinitions,
  type VariableDefinition,
  validateVariableDefinitions,
} from '../../topology/variables/index.js';
import type { Finding } from '../status-report.js';

export interface VariablesOutcome {
  /** Undefined when an extension failed: the variables in the status are then kept. */
  variables?: ClusterClassStatusVariable[];
  failure?: string;
}

interface Discovery {
  from: string;
  variables?: VariableDefinition[];
  failures: string[];
}

/** The patches of a class that define variables through an extension. */
export function discoveringPatches({ spec }: ClusterClass) {
  return (spec.patches ?? []).flatMap(({ name, external }) => {
    const handler = external?.discoverVariablesExtension;
    return handler ? [{ name, handler, settings: external.settings }] : [];
  });
}

/** Joins the class's own variables with those of its extensions. Without a caller there are only its own. */
export async function collectVariables(
  clusterClass: ClusterClass,
  caller: ExtensionCaller | undefined,
): Promise<VariablesOutcome> {
  const discoveries = caller ? await discoverVariables(clusterClass, caller) : [];
  const failures = discoveries.flatMap(({ from, failures }) => failures.map((failure) => `patch ${from}: ${failure}`));
  if (failures.length > 0) return { failure: failures.join('; ') };
  const { variables } = mergeVariableDefinitions(clusterClass.spec.variables, discoveries);
  const conflicts = variables
    .filter(({ definitionsConflict }) => definitionsConflict)
    .map(({ name, definitions }) => {
      const sources = definitions.map(({ from }) => from).join(' and ');
      return `the definitions of the variable ${name} differ between ${sources}`;
    });
  return { variables, failure: conflicts.join('; ') || undefined };
}

async function discoverVariables(clusterClass: ClusterClass, caller: ExtensionCaller): Promise<Discovery[]> {
  const discoveries: Discovery[] = [];
  for (const { name: from, handler, settings } of discoveringPatches(clusterClass)) {
    try {
      const { variables } = await caller.call('DiscoverVariables', handler, { settings });
      const problems = validateVariableDefinitions(variables, undefined, 'variables');
      discoveries.push({ from, variables, failures: problems.map(({ path, message }) => `${path}: ${message}`) });
    } catch (error) {
      discoveries.push({ from, failures: [messageOf(error)] });
    }
  }
  return discoveries;
}

export function variablesFinding(failure: string | undefined): Finding {
  const [type, olderType, reason] = ['VariablesReady', 'VariablesReconciled', 'VariableDiscoveryFailed'];
  if (!failure) return { type, status: 'True', reason: type, v1beta1: { type: olderType } };
  return { type, status: 'False', reason, message: failure, v1beta1: { type: olderType, reason, severity: 'Error' } };
}
