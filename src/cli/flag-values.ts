import { InvalidArgumentError } from 'commander';

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** Node's timers overflow beyond about 24 days. */
const MAX_DURATION_MS = 2 ** 31 - 1;

/** A Go duration such as `90s` or `1h30m`, in milliseconds. */
export function duration(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h)/gy)];
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
  const whole = parts.map(([part]) => part).join('') === text;
  if (!whole || total <= 0 || total > MAX_DURATION_MS)
    throw new InvalidArgumentError('Give a duration such as 30s, 10m or 1h30m, of at most 24 days.');
  return total;
}

export function integerFrom(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(
      `Give a whole number from ${min}${max < Number.MAX_SAFE_INTEGER ? ` to ${max}` : ''}.`,
    );
  };
}

/** Go's flags also take `--flag=false`. */
export function boolean(text: string): boolean {
  if (text !== 'true' && text !== 'false') throw new InvalidArgumentError('Give true or false.');
  return text === 'true';
}

export function labelValue(text: string): string {
  if (/^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/.test(text)) return text;
  throw new InvalidArgumentError('Give a label value: up to 63 letters, digits, dashes, dots and underscores.');
}
