import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DeltaFifo } from '../../src/core/cache/delta-fifo.js';
import { Indexer } from '../../src/core/cache/indexer.js';

const runs = { seed: 4, numRuns: 400 };
const name = fc.constantFrom('a', 'b', 'c');

it('a delta FIFO brings its consumer to the source, in order, whatever events were missed before a list', () => {
  const step = fc.record({ do: fc.constantFrom('write', 'write', 'delete', 'disconnect', 'list', 'pop', 'pop'), name });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      const [source, store] = [new Map(), new Map()];
      const fifo = new DeltaFifo(store);
      let [version, connected] = [0, true];
      const pop = () => {
        const [key, deltas = []] = fifo.pop() ?? [];
        for (const { type, object } of deltas) {
          const known = store.get(key)?.metadata;
          // Only what is known is deleted, and a namesake never arrives as an update.
          if (type !== 'present' || known) expect(object.metadata.uid).toBe(known?.uid);
          if (type === 'present')
            expect(+object.metadata.resourceVersion).toBeGreaterThan(+(known?.resourceVersion ?? 0));
          if (type === 'present') store.set(key, object);
          else store.delete(key);
        }
        return key;
      };
      const list = () => {
        fifo.replace([...source.values()]);
        connected = true;
      };
      for (const { do: action, name } of steps) {
        const old = source.get(name);
        version += 1;
        if (action === 'write') {
          source.set(name, {
            metadata: { name, uid: old?.metadata.uid ?? `uid-${version}`, resourceVersion: `${version}` },
          });
          if (connected) fifo.put(source.get(name));
        } else if (action === 'delete') source.delete(name) && connected && fifo.delete(old);
        else if (action === 'disconnect') connected = false;
        else if (action === 'list') list();
        else pop();
      }
      if (!connected) list();
      while (pop());
      expect(store).toEqual(source);
      list();
      expect(fifo.pop()).toBeUndefined();
    }),
    runs,
  );
});

it('a delta FIFO serves keys in the order of their first delta', () => {
  fc.assert(
    fc.property(fc.array(name), (names) => {
      const fifo = new DeltaFifo(new Map());
      for (const [at, name] of names.entries()) fifo.put({ metadata: { name, resourceVersion: `${at}` } });
      const popped = [];
      for (let next = fifo.pop(); next; next = fifo.pop()) popped.push([next[0], next[1].length]);
      expect(popped).toEqual([...new Set(names)].map((key) => [key, names.filter((other) => other === key).length]));
    }),
    runs,
  );
});

it('an index finds what a scan finds, whenever it was added', () => {
  const tags = ['x', 'y', '__proto__'];
  const write = fc.tuple(name, fc.option(fc.array(fc.constantFrom(...tags), { maxLength: 3 })));
  fc.assert(
    fc.property(fc.array(write), fc.array(write), (before, after) => {
      const indexer = new Indexer();
      const apply = ([key, tags]) => (tags ? indexer.set(key, { key, tags }) : indexer.delete(key));
      before.forEach(apply);
      indexer.addIndex('tag', (object) => object.tags);
      after.forEach(apply);
      for (const tag of tags) {
        const scanned = indexer.list().filter((object) => object.tags.includes(tag));
        expect(new Set(indexer.byIndex('tag', tag))).toEqual(new Set(scanned));
      }
    }),
    runs,
  );
});
