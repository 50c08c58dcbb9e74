import { Extension } from 'topologist/extension';
import { audit, auditVariables } from './audit.js';
import { mirrors, mirrorVariables } from './mirrors.js';
import { proxy, proxyVariables } from './proxy.js';
import { noFileWrittenTwice } from './validate.js';

export default new Extension()
  .discoverVariables('variables', { ...proxyVariables, ...mirrorVariables, ...auditVariables })
  .generatePatches('patches', [proxy, mirrors, audit])
  .validateTopology('validate', [noFileWrittenTwice]);
