import { renderTemplate } from '../../src/go-template/index.js';

export const data = Object.freeze({
  city: 'Zürich',
  replicas: 3,
  bytes: 20_000_000,
  unset: null,
  zones: Object.freeze(['c', 'a', 'b']),
  labels: Object.freeze({ tier: 'web', app: '' }),
});

/** The error that a template gives. */
export function failure(template, input = data) {
  try {
    renderTemplate(template, input);
  } catch (error) {
    return error;
  }
  throw new Error(`${template} did not fail`);
}
