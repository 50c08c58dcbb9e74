// One replica of a controller that is always reconciling, and writes to a shared journal while it does.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Manager } from 'topologist/core';

const [identity, kubeconfig, namespace, journal] = process.argv.slice(2);
const timing = { leaseDurationMs: 6000, renewDeadlineMs: 4000, retryPeriodMs: 250 };
const manager = await Manager.create({
  kubeconfig,
  leaderElection: { name: 'replicas', namespace, identity, ...timing },
});
const note = (what) => appendFileSync(journal, `${identity} ${what}\n`);

async function reconcile(_key, { signal }) {
  note('begins');
  for (let step = 0; step < 10; step++) {
    await sleep(20, undefined, { signal });
    note('works');
  }
  note('ends');
  return { requeueAfter: 0 };
}

manager.controller({ name: 'busy', reconcile }).enqueue('key');
manager.add({ needsLeadership: false, start: () => console.log('standing by') });
await manager.run();
