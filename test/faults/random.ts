import { createHash } from 'node:crypto';

export type Random = ReturnType<typeof randomStream>;

/** The same labels give the same numbers, whatever other streams draw meanwhile. */
export function randomStream(...labels: (string | number)[]) {
  let drawn = 0;
  const next = () => createHash('sha256').update(`${labels}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (probability: number) => next() < probability,
    pick: <T>(items: readonly T[]): T => items[between(0, items.length - 1)],
    shuffled: <T>(items: readonly T[]): T[] =>
      items
        .map((item) => ({ item, rank: next() }))
        .sort((left, right) => left.rank - right.rank)
        .map(({ item }) => item),
  };
}
