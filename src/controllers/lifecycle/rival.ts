import { keyOf, type Manager } from '../../core/index.js';
import { listed } from '../provider-kinds.js';
import { isHeld, type Lease, STOCK_LEASE, stockKinds } from '../stock-state.js';

const isHeldNow = (lease: Lease): boolean => isHeld(lease, Date.now());

/** Stops the manager if Cluster API's own holds its Lease, in any namespace, at the start or at any later time. */
export function refuseBesideClusterApi(manager: Manager): void {
  const leases = manager.cache.informer(stockKinds.lease, {
    namespace: '',
    fieldSelector: `metadata.name=${STOCK_LEASE}`,
  });
  const check = () => {
    const held = leases.list().find(isHeldNow);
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
      leases.subscribe(({ object }) => isHeldNow(object) && manager.add({ needsLeadership: false, start: check }));
    },
  });
}
