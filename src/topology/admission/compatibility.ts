import type { ClusterClass } from '../../api/index.js';
import type { Problem } from '../../schema/problem.js';
import { groupOf } from '../contract.js';
import { type TemplateUse, templateUsesOf } from './parts.js';

const groupKind = ({ ref }: TemplateUse): string => `${ref.kind}.${groupOf(ref.apiVersion)}`;

/**
 * What stops the clusters of one class from following another, be it a new revision or the target of a rebase.
 * The paths are those of a class.
 */
export function classCompatibilityProblems(from: ClusterClass, to: ClusterClass): Problem[] {
  const problems: Problem[] = [];
  const before = new Map(templateUsesOf(from).map((use) => [use.path, use]));
  for (const use of templateUsesOf(to)) {
    const previous = before.get(use.path);
    if (!previous || use.role === 'workerBootstrap' || groupKind(previous) === groupKind(use)) continue;
    const message = `cannot change from ${groupKind(previous)} to ${groupKind(use)}: existing objects keep their kind`;
    problems.push({ path: use.path, message });
  }
  const [had, has] = [from, to].map(({ spec }) => spec.controlPlane.machineInfrastructure !== undefined);
  if (had !== has) {
    const message = `cannot be ${has ? 'added' : 'removed'}: a control plane keeps running with or without machines`;
    problems.push({ path: 'spec.controlPlane.machineInfrastructure', message });
  }
  return problems;
}
