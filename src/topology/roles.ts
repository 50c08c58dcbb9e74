import type { WorkerKind } from './worker-kinds.js';

/**
 * An object's place in a topology, which outlives the object's name: `infrastructure`, `controlPlane`,
 * `machineDeployment/<name>` or `machinePool/<name>`, and below these `/bootstrap`, `/infrastructure`, `/healthCheck`.
 */
export type Role = string;

export const INFRASTRUCTURE = 'infrastructure';
export const CONTROL_PLANE = 'controlPlane';
export const CONTROL_PLANE_MACHINES = 'controlPlane/infrastructure';

export const workerRole = ({ key }: WorkerKind, name: string): Role => `${key}/${name}`;
export const healthCheckRole = (holder: Role): Role => `${holder}/healthCheck`;
export const holderRole = (part: Role): Role => part.slice(0, part.lastIndexOf('/'));
