export * from './builtins.js';
export * from './caller.js';
export * from './names.js';
export * from './requests.js';
export * from './responses.js';
