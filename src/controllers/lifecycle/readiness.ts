import type { Condition, KubeObject } from '../../core/index.js';
import { getAt, isObject } from '../../json/index.js';
import type { Finding } from '../status-report.js';

/** What the Cluster's `reason` field accepts; conditions of the v1beta1 contract need not fit it. */
const REASON = /^[A-Za-z]\w{0,255}$/;

/** A provider's object is not ours to trust: its conditions may have any shape. */
export function conditionOf(object: KubeObject, type: string): Partial<Condition> | undefined {
  const conditions = getAt(object, ['status', 'conditions']);
  const found = Array.isArray(conditions) ? conditions.find((each) => getAt(each, ['type']) === type) : undefined;
  if (!isObject(found)) return undefined;
  const { status, reason, message } = found;
  return {
    status: status === 'True' || status === 'False' ? status : 'Unknown',
    reason: typeof reason === 'string' && REASON.test(reason) ? reason : undefined,
    message: typeof message === 'string' ? message : undefined,
  };
}

/** Reads a flag of the status under its name in the v1beta2 contract, or else in the v1beta1 contract. */
function flag(object: KubeObject | undefined, name: string, olderName: string): boolean {
  return (getAt(object, ['status', 'initialization', name]) ?? getAt(object, ['status', olderName])) === true;
}

export const isProvisioned = (infrastructure?: KubeObject): boolean => flag(infrastructure, 'provisioned', 'ready');

export const isInitialized = (controlPlane?: KubeObject): boolean =>
  flag(controlPlane, 'controlPlaneInitialized', 'initialized');

/** The object's condition `source` as the Cluster's condition `type`. `fallback` decides if it has no such condition. */
export function mirror(object: KubeObject, source: 'Ready' | 'Available', type: string, fallback: boolean): Finding {
  const { status = fallback ? 'True' : 'False', reason, message } = conditionOf(object, source) ?? {};
  const usual = status === 'True' ? undefined : `Waiting for ${object.kind} ${object.metadata.name}`;
  return { type, status, reason: reason ?? (status === 'True' ? source : `Not${source}`), message: message || usual };
}
