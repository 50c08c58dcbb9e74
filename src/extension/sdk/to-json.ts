/** A deep copy that holds what `JSON.stringify` would write, made without the text. */
export function toJson<T>(value: T): T {
  return convert(value) as T;
}

function convert(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => convert(item) ?? null);
  // A spread is the quickest copy, and keeps a key such as `__proto__` an ordinary one.
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    const member = copy[key];
    if (typeof member === 'object') copy[key] = convert(member);
    else if (member === undefined) delete copy[key];
  }
  return 'toJSON' in value && typeof value.toJSON === 'function' ? value.toJSON() : copy;
}
