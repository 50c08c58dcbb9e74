import { seconds, someOf, text } from './fields.js';
import { gatesSchema, machineDeletionSpecSchema, taintsSchema } from './machine.js';
import { templateMetadataSchema } from './meta.js';
import { deletionOrderSchema } from './workers.js';

// The fields that a class may set and a Cluster's topology may override.

const machineSettings = {
  metadata: templateMetadataSchema.optional(),
  deletion: machineDeletionSpecSchema.optional(),
  taints: taintsSchema.optional(),
};

export const controlPlaneSettings = { ...machineSettings, readinessGates: gatesSchema.optional() };

export const workerSettings = { ...machineSettings, class: text(256), minReadySeconds: seconds.optional() };

export const machineDeploymentSettings = {
  failureDomain: text(256).optional(),
  readinessGates: gatesSchema.optional(),
  deletion: someOf({ ...machineDeletionSpecSchema.shape, order: deletionOrderSchema }).optional(),
};
