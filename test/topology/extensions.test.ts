import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { kinds } from '../../src/api/index.js';
import { createCertificateAuthority, issueCertificate, waitFor, writeCertificate } from '../../src/testing/index.js';
import { buildClass, buildCluster, buildTemplates, providerKinds } from '../support/management-cluster.js';
import { patchesFor, serveExtension } from '../support/scripted-extension.js';
import { set, useManagement } from './fixture.js';

const world = useManagement();

async function serve(name: string, script, options?) {
  const extension = await serveExtension(world.management.client, name, script, options);
  onTestFinished(extension.stop);
  const external = {
    generatePatchesExtension: `generatepatches.${name}`,
    validateTopologyExtension: script.ValidateTopology && `validatetopology.${name}`,
  };
  return { ...extension, use: (spec) => Object.assign(spec, { patches: [{ name, external }] }) };
}

test("a refusal's text reaches the condition, cut to a bounded length, and nothing is created", async () => {
  const { use } = await serve('strict', {
    GeneratePatches: (request) => patchesFor(request, 'TestClusterTemplate', [set('region', { value: 'moon' })]),
    ValidateTopology: ({ items }) => ({
      status: 'Failure',
      message: `no ${items[0].object.spec.template.spec.region}${'!'.repeat(100_000)}`,
    }),
  });
  const space = await world.newSpace();
  await space.start(use);
  expect(
    (await space.says('ReconcileFailed', /patch "strict": .*validatetopology.strict refused: no moon/)).length,
  ).toBeLessThanOrEqual(2048);
  expect(await space.list(providerKinds.infrastructureCluster)).toEqual([]);
});

test('a reply that copies itself into an enormous object is refused', async () => {
  const doubling = Array.from({ length: 60 }, (_, at) => ({ op: 'copy', from: '/spec', path: `/spec/copy${at}` }));
  const { use } = await serve('bomb', {
    GeneratePatches: (request) => patchesFor(request, 'TestClusterTemplate', doubling),
  });
  const space = await world.newSpace();
  await space.start(use);
  expect(await space.says('ReconcileFailed', /beyond 1000000 values/)).toContain('patch "bomb"');
});

test('a hung extension holds up only its own Clusters, though they outnumber the workers, also at start-up', async () => {
  const { use, calls } = await serve('hung', { GeneratePatches: () => new Promise(() => {}) }, { timeoutSeconds: 30 });
  const stuck = await world.newSpace();
  const names = Array.from({ length: 12 }, (_, at) => `stuck-${at}`);
  await stuck.create(...Object.values(buildTemplates()), buildClass(use), ...names.map((name) => buildCluster(name)));
  await waitFor(() => calls.length > 0);
  await world.restart('--clustertopology-concurrency=2');
  const healthy = await world.newSpace();
  await healthy.start();
  await healthy.reconciled('alpha');
  // Had any of their calls timed out first, its Cluster would say so.
  const reports = (await stuck.list(kinds.cluster)).flatMap(({ status }) => status?.conditions ?? []);
  expect(reports.filter(({ message }) => message.includes('generatepatches.hung at'))).toEqual([]);
  for (const name of names) await world.management.client.delete(kinds.cluster, { namespace: stuck.name, name });
});

test('the client certificate is presented to extensions, and a renewed one without a restart', async () => {
  const authority = await createCertificateAuthority();
  const folder = join(world.management.plane.directory, 'client');
  const renew = async () => {
    const certificate = await issueCertificate(authority, { hosts: ['topologist'], usage: 'client' });
    await writeCertificate(folder, certificate);
    return certificate.cert.replace(/-----.*-----|\s/g, '');
  };
  const first = await renew();
  await world.restart(
    `--runtime-extension-client-cert-file=${folder}/tls.crt`,
    `--runtime-extension-client-key-file=${folder}/tls.key`,
  );
  let presented: string | undefined;
  const note = (_, raw) => {
    presented = raw.socket.getPeerCertificate().raw.toString('base64');
  };
  const { use } = await serve('mutual', { GeneratePatches: note }, { tls: { requestCert: true, ca: authority.cert } });
  const space = await world.newSpace();
  await space.start(use);
  await space.reconciled('alpha');
  expect(presented).toBe(first);
  const second = await renew();
  await waitFor(async () => (await space.pass()) && presented === second, { description: 'the renewed certificate' });
});
