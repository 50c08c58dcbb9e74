export interface LabelRequirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | (string & {});
  values?: readonly string[] | undefined;
}

export interface LabelSelector {
  matchLabels?: Readonly<Record<string, string>> | undefined;
  matchExpressions?: readonly LabelRequirement[] | undefined;
}

/** The API's structure, or kubectl's text such as `tier=web,zone in (a,b),!legacy`. */
export type Selector = string | LabelSelector;

const WORD = /^[\w./-]*$/;
const SET_TERM = /^([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)$/;
const EQUALITY_TERM = /^([\w./-]+)\s*(==?|!=)\s*([\w.-]*)$/;
const PRESENCE_TERM = /^(!?)\s*([\w./-]+)$/;

/** An empty selector matches everything. Throws on one that is malformed. */
export function labelMatcher(selector: Selector): (labels: Readonly<Record<string, string>> | undefined) => boolean {
  const requirements = requirementsOf(selector);
  return (labels = {}) =>
    requirements.every(({ key, operator, values }) => {
      const present = Object.hasOwn(labels, key);
      if (operator === 'Exists' || operator === 'DoesNotExist') return present === (operator === 'Exists');
      return (present && values?.includes(labels[key] as string) === true) === (operator === 'In');
    });
}

export function formatSelector(selector: Selector | undefined): string | undefined {
  if (selector === undefined || typeof selector === 'string') return selector;
  const terms = requirementsOf(selector).map(({ key, operator, values = [] }) => {
    const unsafe = [key, ...values].find((word) => !WORD.test(word));
    if (unsafe !== undefined) throw new Error(`label selector: ${JSON.stringify(unsafe)} is not a label key or value`);
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return terms.join(',');
}

function requirementsOf(selector: Selector): LabelRequirement[] {
  if (typeof selector === 'string') return selector.trim() ? selector.split(/,(?![^()]*\))/).map(parseTerm) : [];
  const equalities = Object.entries(selector.matchLabels ?? {});
  const expressions = selector.matchExpressions ?? [];
  for (const { key, operator, values } of expressions) {
    if (operator === 'Exists' || operator === 'DoesNotExist') continue;
    if (operator !== 'In' && operator !== 'NotIn')
      throw new Error(`label selector: ${key}: unknown operator ${operator}`);
    if (!values?.length) throw new Error(`label selector: ${key}: ${operator} needs at least one value`);
  }
  return [...equalities.map(([key, value]) => ({ key, operator: 'In', values: [value] })), ...expressions];
}

function parseTerm(text: string): LabelRequirement {
  const term = text.trim();
  const [, key, operator, list] = SET_TERM.exec(term) ?? EQUALITY_TERM.exec(term) ?? [];
  if (key !== undefined && list !== undefined) {
    const values = list.split(',').map((value) => value.trim());
    return { key, operator: operator === 'notin' || operator === '!=' ? 'NotIn' : 'In', values };
  }
  const [, negated, name] = PRESENCE_TERM.exec(term) ?? [];
  if (name === undefined) throw new Error(`label selector: cannot read ${JSON.stringify(term)}`);
  return { key: name, operator: negated ? 'DoesNotExist' : 'Exists' };
}
