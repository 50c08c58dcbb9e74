import { defineKind, type KubeObject, keyOf, type Manager } from '../../core/index.js';
import { listed } from '../provider-kinds.js';

const LEASE_NAME = 'controller-leader-election-capi';

interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; renewTime?: string; leaseDurationSeconds?: number };
}

const leaseKind = defineKind<Lease>({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' });

function isHeld({ spec }: Lease): boolean {
  if (!spec?.holderIdentity || !spec.renewTime) return false;
  return Date.parse(spec.renewTime) + (spec.leaseDurationSeconds ?? 0) * 1000 > Date.now();
}

/** Stops the manager if Cluster API's own holds its Lease, in any namespace, at the start or at any later time. */
export function refuseBesideClusterApi(manager: Manager): void {
  const leases = manager.cache.informer(leaseKind, { namespace: '', fieldSelector: `metadata.name=${LEASE_NAME}` });
  const check = () => {
    const held = leases.list().find(isHeld);
    if (!held) return;
    throw new Error(
      `--standalone cannot run beside Cluster API's manager: ${held.spec?.holderIdentity} holds the Lease ${keyOf(held)}`,
    );
  };
  manager.add({
    needsLeadership: false,
    async start(signal) {
      await listed(leases, signal);
      check();
      // A runnable that fails to start is how a running manager is stopped with an error.
      leases.subscribe(({ object }) => isHeld(object) && manager.add({ needsLeadership: false, start: check }));
    },
  });
}
