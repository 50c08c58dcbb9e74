export * from './merge-patch.js';
export * from './path.js';
export * from './value.js';
