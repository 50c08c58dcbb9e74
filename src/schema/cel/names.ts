export const RESERVED_WORDS: readonly string[] =
  'as break const continue else false for function if import in let loop namespace null package return true var void while'.split(
    ' ',
  );

const SPELLED: ReadonlyMap<string, string> = new Map([
  ['__', '__underscores__'],
  ['.', '__dot__'],
  ['-', '__dash__'],
  ['/', '__slash__'],
]);

/** The name by which a rule reaches a property, or undefined if none can. */
export function escapeName(property: string): string | undefined {
  if (RESERVED_WORDS.includes(property)) return `__${property}__`;
  if (!/^(?!\d)[-\w./]+$/.test(property)) return undefined;
  return property.replace(/__|[-./]/g, (part) => SPELLED.get(part) ?? part);
}
