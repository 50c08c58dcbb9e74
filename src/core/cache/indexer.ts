/** The values under which an object is found. Must depend on nothing but the object. */
export type IndexFunction<T> = (object: T) => string | readonly string[] | undefined;

interface Index<T> {
  valuesOf(object: T): string | readonly string[] | undefined;
  /** No set is empty, and every key in one is stored. */
  keys: Map<string, Set<string>>;
}

/** Objects by key, and by any number of indexes. */
export class Indexer<T> {
  private readonly objects = new Map<string, T>();
  private readonly indexes = new Map<string, Index<T>>();

  get size(): number {
    return this.objects.size;
  }

  get(key: string): T | undefined {
    return this.objects.get(key);
  }

  keys(): Iterable<string> {
    return this.objects.keys();
  }

  list(): T[] {
    return [...this.objects.values()];
  }

  set(key: string, object: T): void {
    const old = this.objects.get(key);
    this.objects.set(key, object);
    for (const index of this.indexes.values()) move(index, key, old, object);
  }

  delete(key: string): void {
    const old = this.objects.get(key);
    this.objects.delete(key);
    for (const index of this.indexes.values()) move(index, key, old, undefined);
  }

  /** Covers the objects that are already stored. A name that is taken keeps its first function. */
  addIndex(name: string, valuesOf: IndexFunction<T>): void {
    if (this.indexes.has(name)) return;
    const index = { valuesOf, keys: new Map() };
    this.indexes.set(name, index);
    for (const [key, object] of this.objects) move(index, key, undefined, object);
  }

  byIndex(name: string, value: string): T[] {
    const index = this.indexes.get(name);
    if (!index) throw new Error(`there is no index named ${name}`);
    return Array.from(index.keys.get(value) ?? [], (key) => this.objects.get(key) as T);
  }
}

function move<T>(index: Index<T>, key: string, old: T | undefined, object: T | undefined): void {
  const values = valuesIn(index, object);
  for (const value of valuesIn(index, old)) {
    if (values.includes(value)) continue;
    const keys = index.keys.get(value);
    keys?.delete(key);
    if (keys?.size === 0) index.keys.delete(value);
  }
  for (const value of values) index.keys.set(value, (index.keys.get(value) ?? new Set<string>()).add(key));
}

function valuesIn<T>(index: Index<T>, object: T | undefined): readonly string[] {
  const values = object === undefined ? undefined : index.valuesOf(object);
  return typeof values === 'string' ? [values] : (values ?? []);
}
