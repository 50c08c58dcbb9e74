import { expect, it } from 'vitest';
import {
  allOf,
  anyOf,
  controllerOf,
  generationChanged,
  hasLabels,
  isOwnedBy,
  withCondition,
  withOwner,
} from '../../src/core/index.js';

const object = (name, metadata = {}) => ({
  apiVersion: 'a.io/v1',
  kind: 'Thing',
  metadata: { namespace: 'n', name, uid: name, ...metadata },
});

it("a condition's transition time moves only with its status", () => {
  const set = (conditions, status, reason, year) =>
    withCondition(conditions, { type: 'Ready', status, reason }, new Date(year));
  const other = withCondition(undefined, { type: 'Other', status: 'True', reason: 'Fine' });
  const waiting = set(set(other, 'False', 'First', '2020'), 'False', 'Second', '2021');
  expect(waiting).toEqual([
    other[0],
    { type: 'Ready', status: 'False', reason: 'Second', message: '', lastTransitionTime: '2020-01-01T00:00:00Z' },
  ]);
  expect(set(waiting, 'True', 'Done', '2022')[1].lastTransitionTime).toBe('2022-01-01T00:00:00Z');
});

it('an object has one controller, in its own namespace', () => {
  const owned = withOwner(withOwner(object('child'), object('parent', { uid: 'earlier' })), object('parent'));
  expect(owned.metadata.ownerReferences).toEqual([controllerOf(owned)]);
  expect([isOwnedBy(owned, object('parent')), isOwnedBy(owned, object('rival'))]).toEqual([true, false]);
  expect(() => withOwner(owned, object('rival'))).toThrow(
    'Thing n/rival cannot own Thing child: Thing parent controls it',
  );
  expect(() => withOwner(object('child'), object('far', { namespace: 'other' }))).toThrow('not in the same namespace');
});

it('predicates combine', () => {
  const update = (generation, labels) => ({
    type: 'update',
    old: object('a', { generation: 1 }),
    object: object('a', { generation, labels }),
  });
  const events = [update(1, {}), update(2, {}), update(1, { on: '' }), update(2, { on: '' })];
  expect(events.map(anyOf(generationChanged, hasLabels('on')))).toEqual([false, true, true, true]);
  expect(events.map(allOf(generationChanged, hasLabels('on')))).toEqual([false, false, false, true]);
});
