import { INFRASTRUCTURE } from '../roles.js';
import type { DesiredContext } from './context.js';
import { instantiate } from './from-template.js';
import type { Group } from './group.js';

export function desiredInfrastructure(context: DesiredContext): Group {
  const { cluster, blueprint } = context.snapshot;
  const role = INFRASTRUCTURE;
  const prefix = `${cluster.metadata.name}-`;
  const template = context.template(role);
  const name = context.mainName(role, prefix, blueprint.clusterClass.spec.infrastructure.naming);
  return {
    role,
    main: instantiate({ cluster, template, name }),
    mainPiece: { role, template, form: 'object', refPath: ['spec', 'infrastructureRef'] },
    parts: [],
    partPrefix: prefix,
    overrides: [],
  };
}
