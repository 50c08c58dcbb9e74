import { readFileSync } from 'node:fs';
import { Agent, request } from 'undici';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { AdmissionDenied, buildCrd, defineKind, webhookPath } from '../../src/core/index.js';
import {
  installWebhooks,
  issueCertificate,
  selfSignedCertificate,
  waitFor,
  writeCertificate,
} from '../../src/testing/index.js';
import { ConfigMap, coreFixture, gate } from '../support/core-fixture.js';
import { ManualClock } from '../support/manual-clock.js';
import { scratchDirectory } from '../support/scratch.js';

const spec = z.looseObject({
  size: z
    .int()
    .refine((size) => size !== 13, 'is unlucky')
    .optional(),
});
const Widget = defineKind({ apiVersion: 'example.com/v1', kind: 'Widget', schema: z.object({ spec }) });
const env = coreFixture({ crds: [buildCrd({ ...Widget, schema: Widget.schema })] });
const address = '127.0.0.1:0';

async function fetchText(url, { connect = {}, ...options } = {}) {
  const dispatcher = new Agent({ connect });
  try {
    const { statusCode, body } = await request(url, { dispatcher, ...options });
    return [statusCode, await body.text()];
  } finally {
    await dispatcher.destroy();
  }
}

describe('a manager', () => {
  it('starts what every replica runs first, and stops it last', async () => {
    const [manager, order] = [env.manager({ leaderElection: { name: 'order', namespace: env.namespace } }), []];
    const part = (name, needsLeadership) =>
      manager.add({
        needsLeadership,
        start: () => void order.push(`start ${name} ${manager.isLeader}`),
        stop: () => void order.push(`stop ${name} ${manager.isLeader}`),
      });
    part('controller', true);
    part('server', false);
    await manager.start();
    await waitFor(() => manager.isLeader);
    await manager.stop();
    expect(order).toEqual(['start server false', 'start controller true', 'stop controller true', 'stop server false']);
    expect(await manager.stopped).toBeUndefined();
  });

  it('stops with the error of a part that cannot start, and stops while a CRD is still awaited', async () => {
    const manager = env.manager();
    manager.controller({ name: 'waiting', reconcile() {} }).for({ apiVersion: 'example.com/v1', kind: 'Missing' });
    manager.add({ start: () => Promise.reject(new Error('broken')) });
    await expect(manager.run()).rejects.toThrow('broken');
    await expect(env.manager({ healthAddress: '9440' }).start()).rejects.toThrow(
      'the health address "9440" is not HOST:PORT',
    );
  });

  it('aborts a reconcile that outlasts the shutdown, and then keeps the Lease', async () => {
    const manager = env.manager({ shutdownTimeoutMs: 50, leaderElection: { name: 'stuck', namespace: env.namespace } });
    let signal;
    const reconcile = (_key, context) => {
      signal = context.signal;
      return gate().opened;
    };
    manager.controller({ name: 'stuck', reconcile }).enqueue('a');
    await manager.start();
    await waitFor(() => signal);
    await manager.stop();
    expect([signal.aborted, (await manager.stopped).message]).toEqual([true, expect.stringContaining('still running')]);
    expect(
      (await env.client.get({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' }, env.key('stuck'))).spec
        .holderIdentity,
    ).not.toBe('');
  });

  it('serves health, readiness and metrics, and no metrics at address 0', async () => {
    const manager = env.manager({ healthAddress: address, metrics: { address, insecure: true } });
    let warm = false;
    manager.addReadyCheck('warm', () => warm);
    manager.metrics.counter('own_total', 'Ours.', []).inc(3);
    const reconcile = (key) => (key === 'bad' ? Promise.reject(new Error('no')) : undefined);
    const controller = manager
      .controller({ name: 'c', concurrency: 2, reconcile, backoff: { baseMs: 1e6, maxMs: 1e6 } })
      .for(ConfigMap);
    for (const key of ['good', 'bad']) controller.enqueue(key);
    await manager.start();
    const health = (path) => fetchText(`http://127.0.0.1:${manager.ports.health}${path}`);
    expect([await health('/healthz'), await health('/readyz')]).toEqual([
      [200, 'ok\n'],
      [503, 'warm: not ok\n'],
    ]);
    warm = true;
    expect(await health('/readyz')).toEqual([200, 'ok\n']);
    await waitFor(() => env.logs.some(({ key }) => key === 'bad'));
    const [, text] = await fetchText(`http://127.0.0.1:${manager.ports.metrics}/metrics`);
    for (const line of [
      'own_total 3',
      'controller_runtime_reconcile_total{controller="c",result="success"} 1',
      'controller_runtime_reconcile_errors_total{controller="c"} 1',
      'controller_runtime_reconcile_time_seconds_count{controller="c"} 2',
      'controller_runtime_max_concurrent_reconciles{controller="c"} 2',
      'workqueue_depth{name="c",controller="c",priority="0"} 0',
      'workqueue_retries_total{name="c",controller="c"} 1',
      'rest_client_requests_total{code="200",method="GET"',
      'process_resident_memory_bytes',
    ]) {
      expect(text).toContain(line);
    }
    const quiet = env.manager({ healthAddress: '0', metrics: { address: '0' } });
    await quiet.start();
    expect(quiet.ports).toEqual({});
  });

  it('serves metrics over TLS only to those whom RBAC allows', async () => {
    const manager = env.manager({ metrics: { address } });
    await manager.start();
    const kubeconfig = await env.plane.serviceAccountKubeconfig(env.namespace, 'scraper');
    const { token } = JSON.parse(readFileSync(kubeconfig, 'utf8')).users[0].user;
    const scrape = async (bearer) => {
      const options = {
        headers: bearer ? { authorization: `Bearer ${bearer}` } : {},
        connect: { rejectUnauthorized: false },
      };
      return (await fetchText(`https://127.0.0.1:${manager.ports.metrics}/metrics`, options))[0];
    };
    expect([await scrape(undefined), await scrape('unknown'), await scrape(token)]).toEqual([401, 401, 403]);
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'scrape' } };
    await env.client.create({
      ...rbac,
      kind: 'ClusterRole',
      rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }],
    });
    const subjects = [{ kind: 'ServiceAccount', namespace: env.namespace, name: 'scraper' }];
    await env.client.create({
      ...rbac,
      kind: 'ClusterRoleBinding',
      roleRef: { kind: 'ClusterRole', name: 'scrape' },
      subjects,
    });
    await waitFor(async () => (await scrape(token)) === 200);
  });
});

describe('Events', () => {
  const Event = { apiVersion: 'v1', kind: 'Event' };
  const events = async () =>
    (await env.client.list(Event, { namespace: env.namespace }))
      .map(({ type, message, count }) => `${type} ${message} x${count}`)
      .sort();

  it('are counted when they repeat, and rationed for each object and type', async () => {
    const clock = new ManualClock();
    const recorder = env.manager({ clock }).recorder('test', { perObject: { perSecond: 1, burst: 3 } });
    const object = await env.client.create(env.configMap('a'));
    for (const message of ['same', 'same', 'other', 'dropped', 'same']) {
      recorder.normal(object, 'Noted', message);
      await recorder.flush();
    }
    recorder.warning(object, 'Failed', 'apart');
    await recorder.flush();
    expect(await events()).toEqual(['Normal other x1', 'Normal same x2', 'Warning apart x1']);
    for (const event of await env.client.list(Event, { namespace: env.namespace }))
      await env.client.delete(Event, event.metadata);
    clock.advance(1000);
    recorder.normal(object, 'Noted', 'same');
    await recorder.flush();
    expect(await events()).toEqual(['Normal same x4']);
  });

  it('never fail their sender or hold up a shutdown', async () => {
    const { proxy, client } = await env.proxied();
    proxy.inject(() => ({ type: 'status', code: 500 }), 1);
    proxy.inject(({ body }) => body.includes('stalled') && { type: 'stall' });
    const manager = env.manager({}, client);
    for (const message of ['refused', 'sent', 'stalled', 'behind'])
      manager.recorder('test').normal(env.configMap('a'), 'Noted', message);
    await waitFor(() => proxy.requests.length === 3);
    await manager.stop();
    expect(await events()).toEqual(['Normal sent x1']);
  });
});

describe('webhooks', () => {
  async function serve(register, options = {}) {
    const certDir = await writeCertificate(
      scratchDirectory(),
      await issueCertificate(env.plane.authority, { hosts: ['127.0.0.1'] }),
    );
    const manager = env.manager({ webhooks: { address, certDir, ...options } });
    register(manager.webhooks);
    await manager.start();
    const url = `https://127.0.0.1:${manager.webhooks.port}`;
    const post = (body, ca = env.plane.ca) =>
      fetchText(url + webhookPath('mutate', Widget), { method: 'POST', body, connect: { ca } });
    return { url, certDir, post };
  }

  it('default, validate and warn for the API server', async () => {
    const { url } = await serve((webhooks) =>
      webhooks
        .mutate(Widget, (widget) => ({ ...widget, spec: { size: 1, 'a/b~': [], ...widget.spec } }))
        .validate(Widget, {
          create: ({ spec }, { warn }) => (spec.size > 5 ? warn('large\nwidgets are slow') : undefined),
          update: ({ spec }, old) =>
            spec.size < old.spec.size ? [{ field: 'spec.size', message: 'may not shrink' }] : [],
          delete(old, { request }) {
            throw old.spec.size > 5 ? new AdmissionDenied(`not by ${request.userInfo.username}`) : new Error('a bug');
          },
        }),
    );
    const target = { apiVersion: Widget.apiVersion, resource: 'widgets' };
    const webhooks = [
      { ...target, type: 'mutating', path: '/mutate-example-com-v1-widget' },
      {
        ...target,
        type: 'validating',
        path: '/validate-example-com-v1-widget',
        operations: ['CREATE', 'UPDATE', 'DELETE'],
      },
    ];
    await installWebhooks(env.plane, { url, ca: env.plane.ca, webhooks });
    const warnings = [];
    const client = await env.connect(env.plane.kubeconfigPath, { onWarning: (warning) => warnings.push(warning) });
    const apply = (name, spec) =>
      client.apply({
        apiVersion: Widget.apiVersion,
        kind: 'Widget',
        metadata: { namespace: env.namespace, name },
        spec,
      });

    expect((await apply('small', { unknown: 'kept' })).spec).toEqual({ size: 1, 'a/b~': [], unknown: 'kept' });
    await apply('large', { size: 6 });
    expect(warnings).toEqual(['large widgets are slow']);
    await expect(apply('large', { size: 2 })).rejects.toMatchObject({
      status: 422,
      causes: [{ field: 'spec.size' }],
      message: expect.stringContaining('Widget "large" is invalid: spec.size: may not shrink'),
    });
    await expect(apply('odd', { size: 13 })).rejects.toThrow('spec.size: is unlucky');
    await expect(client.delete(Widget, env.key('large'))).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('not by admin'),
    });
    await expect(client.delete(Widget, env.key('small'))).rejects.toMatchObject({
      status: 500,
      message: expect.stringContaining('a bug'),
    });
  });

  it('refuse what is too long, malformed, of another kind or too slow', async () => {
    const { post } = await serve((webhooks) => webhooks.mutate(Widget, () => gate().opened), {
      maxBodyBytes: 1000,
      timeoutMs: 50,
    });
    const review = (kind) =>
      JSON.stringify({
        request: {
          uid: '1',
          operation: 'CREATE',
          kind: { group: 'example.com', version: 'v1', kind },
          object: { metadata: {} },
        },
      });
    expect(await post(' '.repeat(1001))).toEqual([413, 'the body is longer than 1000 bytes\n']);
    expect(await post('{')).toEqual([400, 'the body is not JSON\n']);
    expect(await post('{"request":{}}')).toEqual([400, expect.stringContaining('request.uid:')]);
    for (const [kind, message] of [
      ['Gadget', 'admits Widget in example.com/v1, not Gadget'],
      ['Widget', 'took longer than 0.05 s'],
    ]) {
      expect(JSON.parse((await post(review(kind)))[1]).response).toMatchObject({
        uid: '1',
        allowed: false,
        status: { message: expect.stringContaining(message) },
      });
    }
  });

  it('serve a certificate as soon as it is replaced', async () => {
    const { certDir, post } = await serve((webhooks) => webhooks.mutate(Widget, () => {}));
    const next = await selfSignedCertificate();
    await expect(post('', next.ca)).rejects.toThrow(/certificate/);
    await writeCertificate(certDir, next);
    expect((await post('', next.ca))[0]).toBe(400);
  });
});
