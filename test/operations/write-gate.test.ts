import { once } from 'node:events';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { WriteGate } from '../../src/controllers/write-gate.js';
import { Client, Manager } from '../../src/core/index.js';
import { waitFor } from '../../src/testing/index.js';

test('closing aborts a running reconcile, and opening runs it and those held back, with no failure counted', async () => {
  const client = new Client({ server: 'https://127.0.0.1:1', credentials: async () => ({}) });
  const manager = new Manager(client, { log: pino({ enabled: false }) });
  onTestFinished(() => manager.stop());
  const gate = new WriteGate(manager);
  const runs: string[] = [];
  const controller = gate.controller({
    name: 'gated',
    async reconcile(key, { signal, failures }) {
      runs.push(`${key} after ${failures} failures`);
      if (runs.length > 1) return;
      await once(signal, 'abort');
      throw signal.reason;
    },
  });
  const passes = async () =>
    (await manager.metrics.registry.getSingleMetric('controller_runtime_reconcile_total').get()).values;
  await manager.start();
  controller.enqueue('slow');
  await waitFor(() => runs.length === 1);

  gate.close('a rival');
  controller.enqueue('late');
  await waitFor(async () => (await passes()).some(({ value }) => value === 2));
  expect(runs).toHaveLength(1);

  gate.open();
  await waitFor(() => runs.length === 3);
  expect(runs.slice(1)).toEqual(['slow after 0 failures', 'late after 0 failures']);
});
