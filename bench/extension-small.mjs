// The smallest useful extension: one field of every template, from one variable.
import { Extension, main, mutator } from 'topologist/extension';
import { z } from 'zod';

const variables = { image: z.string().default('node-image-1') };
const image = mutator({ variables }, ({ spec, variables }) => {
  spec.customImage = variables.image;
});

await main(new Extension().discoverVariables('variables', variables).generatePatches('patches', [image]));
