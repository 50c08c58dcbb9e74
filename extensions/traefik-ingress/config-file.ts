import { rename, writeFile } from 'node:fs/promises';
import type { Route } from './routes.js';

/** Traefik's dynamic configuration, as JSON, which it reads as YAML. */
export function formatConfig(routes: readonly Route[]): string {
  const http: Record<string, Record<string, object>> = {};
  // Sections are made on first use: Traefik rejects an empty map, and then keeps its old routes.
  const put = (section: string, name: string, value: object) => {
    http[section] ??= {};
    http[section][name] = value;
    return name;
  };
  for (const { name, rule, priority, url, middlewares } of routes) {
    const service = put('services', name, { loadBalancer: { servers: [{ url }] } });
    const names = middlewares.map((middleware, at) => put('middlewares', `${name}_${at}`, middleware));
    put('routers', name, { rule, priority, service, ...(names.length > 0 && { middlewares: names }) });
  }
  // The file is first run as a Go template, so no `{{` may remain; and YAML refuses or folds some characters.
  const unsafe = /(?<=\{)\{|[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
  const json = JSON.stringify(routes.length > 0 ? { http } : {}, null, 2);
  return `${json.replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;
}

/** Traefik never sees half of a file. It ignores the temporary one, whose name does not end in `.yaml`. */
export async function writeAtomically(path: string, text: string): Promise<void> {
  await writeFile(`${path}.tmp`, text);
  await rename(`${path}.tmp`, path);
}
