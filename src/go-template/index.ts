import { replaceStrays } from './go/utf8.js';
import { parseTemplate } from './template.js';

export { TemplateError } from './error.js';

/**
 * Renders a Go text/template with sprig's hermetic functions, as Cluster API renders a patch. `data` is JSON, so every
 * number in it is a float64; it is never changed. Throws TemplateError.
 */
export function renderTemplate(template: string, data: unknown = {}): string {
  return replaceStrays(parseTemplate(template).render(data));
}
