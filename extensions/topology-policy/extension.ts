import { Extension } from 'topologist/extension';
import { allowedVersions, controlPlaneSize, workerLimits } from './rules.js';

export default new Extension()
  // Cluster API fails an external patch that names only a validator.
  .generatePatches('no-patches', [])
  .validateTopology('validate', [allowedVersions, controlPlaneSize, workerLimits]);
