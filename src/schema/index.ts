export { applyDefaults } from './defaults.js';
export { LimitError } from './limits.js';
export { type Problem, suggest } from './problem.js';
export { type PruneOptions, prune } from './prune.js';
export { admitResource } from './resource.js';
export { type Schema, schemaAt, type ValidationRule } from './schema.js';
export { type ValidateOptions, validate } from './validate.js';
