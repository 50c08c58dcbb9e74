import { displayName, readText } from './files.js';

/** The values for placeholders. */
export type Environment = ReadonlyMap<string, string>;

const ASSIGNMENT = /^(?:export\s+)?(\w+)\s*=\s*(.*)$/s;

/** Quotes around a whole value are taken off, as a shell would. Nothing inside is expanded. */
function unquoted(value: string): string {
  const [, single, double] = /^(?:'([^']*)'|"((?:[^"\\]|\\.)*)")(?:\s+#.*)?$/.exec(value) ?? [];
  return single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? value.replace(/\s+#.*/, '');
}

function readEnvFile(path: string): [string, string][] {
  return readText(path)
    .split('\n')
    .flatMap((text, index): [string, string][] => {
      const line = text.trim();
      if (line === '' || line.startsWith('#')) return [];
      const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
      if (!name) throw new Error(`${displayName(path)}:${index + 1}: the line must have the form NAME=VALUE`);
      return [[name, unquoted(value)]];
    });
}

/**
 * Undefined if no values were asked for. In `env`, true stands for the process's environment, which files override,
 * as `NAME=VALUE` overrides them.
 */
export function readEnvironment(env: readonly (string | true)[] = [], files: readonly string[] = []) {
  if (env.length + files.length === 0) return undefined;
  const inherited = env.includes(true) ? (Object.entries(process.env) as [string, string][]) : [];
  const pairs = env.flatMap((pair): [string, string][] => {
    if (pair === true) return [];
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(pair) ?? [];
    if (!name) throw new Error(`--env ${pair}: give NAME=VALUE, or nothing to use the environment`);
    return [[name, value]];
  });
  return new Map([...inherited, ...files.flatMap(readEnvFile), ...pairs]);
}
