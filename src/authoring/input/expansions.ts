// The operators of `${NAME<operator><argument>}`, as clusterctl applies them.

/** The lengths of those beginnings of `text` that a pattern of `*` and `?` matches, shortest first. */
function matchingLengths(text: readonly string[], pattern: readonly string[]): number[] {
  let reached = [0];
  for (const token of pattern) {
    const [first] = reached;
    if (first === undefined) break;
    if (token === '*') reached = Array.from({ length: text.length - first + 1 }, (_, more) => first + more);
    else
      reached = reached.filter((at) => at < text.length && (token === '?' || token === text[at])).map((at) => at + 1);
  }
  return reached.filter((length) => length > 0);
}

function trim(value: string, operator: string, pattern: string): string {
  const oriented = (characters: string[]): string[] => (operator[0] === '%' ? characters.toReversed() : characters);
  const text = oriented([...value]);
  const length = matchingLengths(text, oriented([...pattern])).at(operator.length === 1 ? 0 : -1) ?? 0;
  return oriented(text.slice(length)).join('');
}

function replace(value: string, operator: string, argument: string): string {
  const [, from = '', to = ''] = /^((?:\\.|[^/])*)\/*(.*)$/s.exec(argument) ?? [];
  const [old, replacement] = [from, to].map((text) => text.replace(/\\([/\\])/g, '$1')) as [string, string];
  if (operator === '/#') return value.startsWith(old) ? replacement + value.slice(old.length) : value;
  if (operator === '/%') return value.endsWith(old) ? value.slice(0, value.length - old.length) + replacement : value;
  return operator === '//' ? value.replaceAll(old, () => replacement) : value.replace(old, () => replacement);
}

function substring(value: string, argument: string): string {
  const [, offset, length] = /^([+-]?\d+)(?::(\d+))?$/.exec(argument) ?? [];
  return offset === undefined ? value : value.slice(Number(offset)).slice(0, length ? Number(length) : undefined);
}

function recase(value: string, operator: string): string {
  const end = operator.length === 1 ? 1 : value.length;
  const head = value.slice(0, end);
  return (operator[0] === '^' ? head.toUpperCase() : head.toLowerCase()) + value.slice(end);
}

export const OPERATOR = /:[=?+-]?|=|\^\^?|,,?|##?|%%?|\/[/#%]?/;

export function expand(value: string, operator: string, argument: string): string {
  if (/^[#%]/.test(operator)) return trim(value, operator, argument);
  if (/^[,^]/.test(operator)) return recase(value, operator);
  if (operator.startsWith('/')) return replace(value, operator, argument);
  // Unlike a shell, clusterctl takes `:?` and `:+` for defaults too.
  return operator === ':' ? substring(value, argument) : value || argument;
}
