import { expect, test } from 'vitest';
import { kindsToSimulate } from '../../src/sandbox/simulation.js';
import { buildClass, providerCrds, providerKinds } from '../support/builders.js';

test('each kind that the classes turn into is simulated once, unless it is real', () => {
  const classes = [buildClass(), buildClass()];
  expect(kindsToSimulate(classes, providerCrds(), [])).toEqual({
    infrastructure: [providerKinds.infrastructureCluster],
    controlPlane: [providerKinds.controlPlane],
  });
  expect(kindsToSimulate(classes, providerCrds(), ['TestCluster']).infrastructure).toEqual([]);
});

test('a real kind that no class has is refused', () => {
  expect(() => kindsToSimulate([buildClass()], providerCrds(), ['TestClustre'])).toThrow(
    '--real TestClustre: no class',
  );
});
