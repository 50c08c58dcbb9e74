// The build replaces this module's output with a bundle; see scripts/bundle-render.mjs.
export { render } from '../authoring/render/index.js';
