import { getOwn } from '../../json/index.js';

export type Labels = Readonly<Record<string, string>>;

export interface NamespaceSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** One test for each requirement; none when the selector takes every namespace. */
export function compileSelector(selector: NamespaceSelector | undefined): ((labels: Labels) => boolean)[] {
  const exact = Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...exact, ...(selector?.matchExpressions ?? [])].map(({ key, operator, values = [] }) => {
    const exists = (labels: Labels) => Object.hasOwn(labels, key);
    const isIn = (labels: Labels) => values.some((value) => value === getOwn(labels, key));
    if (operator === 'In') return isIn;
    if (operator === 'NotIn') return (labels) => !isIn(labels);
    if (operator === 'Exists') return exists;
    if (operator === 'DoesNotExist') return (labels) => !exists(labels);
    throw new Error(`spec.namespaceSelector: ${JSON.stringify(operator)} is not an operator`);
  });
}
