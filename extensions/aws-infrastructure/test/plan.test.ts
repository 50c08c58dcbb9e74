import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identityOf } from '../src/identity.js';
import { GC_ANNOTATION, planTeardown, wantsCollection } from '../src/plan.js';

const identity = { id: 'ours', clusterName: 'alpha' };
const types = ['classic load balancer', 'load balancer', 'target group', 'security group', 'subnet', 'VPC'];
const tags = fc.record(
  {
    'topologist/owner': fc.constantFrom('ours', 'theirs'),
    'kubernetes.io/cluster/alpha': fc.constantFrom('owned', 'shared', 'Owned', ''),
    'kubernetes.io/cluster/alpha-2': fc.constant('owned'),
    'kubernetes.io/service-name': fc.constant('shop/web'),
    'aws:eks:cluster-name': fc.constant('alpha'),
  },
  { requiredKeys: [] },
);
const inventories = fc
  .array(fc.record({ type: fc.constantFrom(...types), tags }), { minLength: 10, maxLength: 40 })
  .map((all) => all.map((resource, index) => ({ ...resource, id: `r${index}` })));

test("nothing goes but the provider's own resources and, when collecting, those that the tenant owns", () => {
  const property = fc.property(inventories, fc.boolean(), (inventory, collect) => {
    const doomed = planTeardown(inventory, identity, collect).flat();
    expect(new Set(doomed).size).toBe(doomed.length);
    for (const { type, tags } of doomed.filter((resource) => resource.tags['topologist/owner'] !== 'ours')) {
      expect([collect, tags['kubernetes.io/cluster/alpha'], tags['topologist/owner']]).toEqual([
        true,
        'owned',
        undefined,
      ]);
      if (type === 'security group') expect(tags['aws:eks:cluster-name']).toBeUndefined();
      else expect([/balancer|target/.test(type), tags['kubernetes.io/service-name']]).toEqual([true, 'shop/web']);
    }
  });
  fc.assert(property, { seed: 7 });
});

test('a deletion that stops anywhere resumes with just what was left, in the same order', () => {
  const property = fc.property(inventories, fc.nat(10), (inventory, done) => {
    const order = planTeardown(inventory, identity, true).flat();
    const left = inventory.filter((resource) => !order.slice(0, done).includes(resource));
    expect(planTeardown(left, identity, true).flat()).toEqual(order.slice(done));
  });
  fc.assert(property, { seed: 7 });
});

test('an absent or empty annotation collects, and false on either object does not', () => {
  const annotated = (value) => ({ kind: 'Cluster', metadata: { name: 'a', annotations: { [GC_ANNOTATION]: value } } });
  expect(wantsCollection([undefined, '', 'true'].map(annotated))).toBe(true);
  expect(wantsCollection(['true', 'False'].map(annotated))).toBe(false);
  expect(() => wantsCollection(['false', 'no'].map(annotated))).toThrow(
    `Cluster a: the annotation ${GC_ANNOTATION} is "no"`,
  );
});

test('the name of its resources fits a load balancer, and differs between namespaces', () => {
  const idIn = (namespace) => identityOf({ metadata: { namespace, name: 'x'.repeat(253) } }).id;
  expect(idIn('one')).toMatch(/^[a-z0-9-]{1,32}$/);
  expect(idIn('one')).not.toBe(idIn('two'));
});
