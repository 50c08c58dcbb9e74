import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startProcess, waitFor } from '../../src/testing/index.js';
import { coreFixture } from '../support/core-fixture.js';
import { ManualClock } from '../support/manual-clock.js';
import { scratchDirectory } from '../support/scratch.js';

const env = coreFixture();
const Lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };

it('processes never reconcile at the same time, across a killed, a partitioned and a terminated leader', async () => {
  const directory = scratchDirectory();
  const journal = join(directory, 'journal');
  writeFileSync(journal, '');
  const entries = () => readFileSync(journal, 'utf8').split('\n').slice(0, -1);
  const works = (name) => waitFor(() => entries().includes(`${name} ends`), { description: `${name} to reconcile` });
  const start = async (name, kubeconfig = env.plane.kubeconfigPath) => {
    const args = [fileURLToPath(new URL('replica.mjs', import.meta.url)), name, kubeconfig, env.namespace, journal];
    const replica = startProcess(process.execPath, args, { logPath: join(directory, name) });
    onTestFinished(() => replica.stop('SIGKILL'));
    await replica.waitUntilReady(() => replica.log().includes('standing by'));
    return replica;
  };
  const { proxy } = await env.proxied();

  const killed = await start('killed');
  await works('killed');
  const partitioned = await start('partitioned', proxy.kubeconfigPath);
  await killed.stop('SIGKILL');
  await works('partitioned');

  const terminated = await start('terminated');
  proxy.partition();
  await works('terminated');
  expect(await partitioned.exited).toBe(1);
  expect(partitioned.log()).toContain(`lost the Lease ${env.key('replicas')}: not renewed for 4 s`);

  await terminated.stop('SIGTERM');
  expect([await terminated.exited, entries().at(-1)]).toEqual([0, 'terminated ends']);
  expect((await env.client.get(Lease, env.key('replicas'))).spec).toMatchObject({
    holderIdentity: '',
    leaseTransitions: 2,
  });
  const turns = entries()
    .map((entry) => entry.split(' ')[0])
    .filter((name, at, names) => name !== names[at - 1]);
  expect(turns).toEqual(['killed', 'partitioned', 'terminated']);
});

describe('on a clock that the test moves', () => {
  const candidate = async (identity, clock, client = env.client) => {
    const manager = env.manager(
      { clock, leaderElection: { name: 'lease', namespace: env.namespace, identity } },
      client,
    );
    await manager.start();
    return manager;
  };
  /** Lets `count` pauses between attempts pass, each once the attempt before it is over. */
  const rounds = async (clock, count) => {
    for (let round = 0; round <= count; round++) {
      const pause = await waitFor(() => [...clock.timers].find(({ at }) => at - clock.now() <= 2400));
      if (round < count) clock.advance(pause.at - clock.now());
    }
  };

  it('a rival waits out the whole duration from when it saw the last renewal, even if the Lease is deleted', async () => {
    const spec = { holderIdentity: 'silent', leaseDurationSeconds: 15, renewTime: '2000-01-01T00:00:00.000000Z' };
    await env.client.create({ ...Lease, metadata: { namespace: env.namespace, name: 'lease' }, spec });
    const clock = new ManualClock();
    const rival = await candidate('rival', clock);
    await rounds(clock, 2);
    await env.client.delete(Lease, env.key('lease'));
    await rounds(clock, 4);
    expect(rival.isLeader).toBe(false);
    await rounds(clock, 2);
    expect(rival.isLeader).toBe(true);
  });

  it('a leader survives a renewal whose reply was lost, and stops as soon as it sees another holder', async () => {
    const [clock, { proxy, client }] = [new ManualClock(), await env.proxied()];
    const leader = await candidate('leader', clock, client);
    let signal;
    leader.add({
      start(given) {
        signal = given;
      },
    });
    await waitFor(() => signal);
    proxy.inject(({ write }) => write && { type: 'lose-reply' }, 1);
    await rounds(clock, 7);
    expect(leader.isLeader).toBe(true);
    await env.client.mergePatch(Lease, env.key('lease'), { spec: { holderIdentity: 'usurper' } });
    await rounds(clock, 1);
    clock.advance(2000);
    expect((await leader.stopped).message).toContain('usurper holds it');
    expect([signal.aborted, (await env.client.get(Lease, env.key('lease'))).spec.holderIdentity]).toEqual([
      true,
      'usurper',
    ]);
  });
});

it('timings that would let two lead at once are refused', () => {
  expect(() => env.manager({ leaderElection: { name: 'a', leaseDurationMs: 5000 } })).toThrow(
    'lease duration > renew deadline',
  );
});
