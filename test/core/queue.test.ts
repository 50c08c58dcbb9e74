import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Priority, TokenBucket, WorkQueue } from '../../src/core/index.js';
import { ManualClock } from '../support/manual-clock.js';

const runs = { seed: 4, numRuns: 300 };
const key = fc.constantFrom('a', 'b', 'c', 'd');
const priority = fc.constantFrom(...Object.values(Priority));
const steps = fc.array(
  fc.oneof(
    fc.record({ do: fc.constant('add'), key, priority, after: fc.constantFrom(0, 0, 0, 5, 20, 50) }),
    fc.record({ do: fc.constant('take') }),
    fc.record({ do: fc.constant('done'), key }),
    fc.record({ do: fc.constant('wait'), ms: fc.integer({ min: 1, max: 30 }) }),
  ),
  { maxLength: 80, size: 'max' },
);

function takeAll(queue) {
  const keys = [];
  for (let item = queue.take(); item; item = queue.take()) keys.push(item.key);
  return keys;
}

describe('for any sequence of calls, a work queue', () => {
  it('hands a key to one worker at a time, only when it is owed, highest priority first, and loses none', () => {
    fc.assert(
      fc.property(steps, (sequence) => {
        const clock = new ManualClock();
        const queue = new WorkQueue({ clock });
        const [held, owed, due] = [new Set(), new Map(), new Map()];
        const owe = (name, level) => owed.set(name, Math.max(level, owed.get(name) ?? level));
        const available = () => [...owed].filter(([name]) => !held.has(name));
        const take = () => {
          const best = Math.max(...available().map(([, level]) => level));
          const item = queue.take();
          expect(item !== undefined).toBe(available().length > 0);
          if (!item) return undefined;
          expect(held.has(item.key)).toBe(false);
          expect([item.priority, owed.get(item.key)]).toEqual([best, best]);
          owed.delete(item.key);
          return held.add(item.key);
        };
        const wait = (ms) => {
          clock.advance(ms);
          for (const [name, { at, level }] of due) if (at <= clock.now() && due.delete(name)) owe(name, level);
        };
        for (const step of sequence) {
          if (step.do === 'take') take();
          else if (step.do === 'wait') wait(step.ms);
          else if (step.do === 'done') held.delete(step.key) && queue.done(step.key);
          else {
            queue.add(step.key, step);
            const { at = Number.POSITIVE_INFINITY, level = step.priority } = due.get(step.key) ?? {};
            if (step.after === 0) owe(step.key, step.priority);
            else
              due.set(step.key, { at: Math.min(at, clock.now() + step.after), level: Math.max(level, step.priority) });
          }
          expect(queue.size).toBe(available().length);
          expect(clock.timers.size).toBe(due.size);
        }
        wait(50);
        for (const name of held) held.delete(name) && queue.done(name);
        while (take());
        expect(owed.size).toBe(0);
      }),
      runs,
    );
  });

  it('keeps the order of arrival within a priority', () => {
    fc.assert(
      fc.property(fc.array(key), (keys) => {
        const queue = new WorkQueue({ clock: new ManualClock() });
        for (const name of keys) queue.add(name);
        expect(takeAll(queue)).toEqual([...new Set(keys)]);
      }),
      runs,
    );
  });

  it('releases no more retries than its overall limit allows, and never slows new work', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 60 }), fc.nat(3000), (count, ms) => {
        const clock = new ManualClock();
        const queue = new WorkQueue({
          clock,
          backoff: { baseMs: 1, maxMs: 1 },
          retryLimit: { perSecond: 8, burst: 5 },
        });
        for (let at = 0; at < count; at++) queue.retry(`failed-${at}`);
        queue.add('new');
        expect(takeAll(queue)).toEqual(['new']);
        clock.advance(ms + 1);
        expect(queue.size).toBe(Math.min(count, 5 + Math.floor((ms + 1) / 125)));
      }),
      runs,
    );
  });
});

describe('a work queue', () => {
  it('doubles a backoff up to its cap, per key, until the key is forgotten', () => {
    const queue = new WorkQueue({ clock: new ManualClock(), backoff: { baseMs: 10, maxMs: 50 } });
    expect([1, 2, 3, 4, 5].map(() => queue.retry('a'))).toEqual([10, 20, 40, 50, 50]);
    expect(queue.retry('b')).toBe(10);
    queue.forget('a');
    expect(queue.retry('a')).toBe(10);
  });

  it('promotes a waiting key, and reports how long it waited in all', () => {
    const clock = new ManualClock();
    const queue = new WorkQueue({ clock });
    for (const name of ['a', 'b', 'c']) queue.add(name, { priority: Priority.low });
    clock.advance(7);
    queue.add('c');
    queue.add('c', { priority: Priority.low });
    expect(queue.take()).toEqual({ key: 'c', priority: Priority.normal, waitedMs: 7 });
    expect(takeAll(queue)).toEqual(['a', 'b']);
  });

  it('drains by waiting for held keys only, and leaves no timer', async () => {
    const clock = new ManualClock();
    const queue = new WorkQueue({ clock });
    for (const name of ['held', 'waiting']) queue.add(name);
    queue.add('later', { after: 100 });
    queue.take();
    const drained = queue.drain().then(() => 'drained');
    queue.retry('held');
    expect(await Promise.race([drained, new Promise((resolve) => setImmediate(resolve, 'held'))])).toBe('held');
    queue.done('held');
    expect([await drained, queue.take(), clock.timers.size]).toEqual(['drained', undefined, 0]);
  });
});

it('a token bucket saves up no more than its burst', () => {
  const clock = new ManualClock();
  const bucket = new TokenBucket({ perSecond: 1, burst: 2 }, clock);
  clock.advance(60_000);
  expect([bucket.tryTake(), bucket.tryTake(), bucket.tryTake(), bucket.reserve()]).toEqual([true, true, false, 1000]);
});
