import { Extension, mutator, setField } from 'topologist/extension';
import { z } from 'zod';

const variables = {
  ntpServers: z.array(z.hostname()).min(1).max(10).default(['time.example.com']),
};

const workers = mutator({ kind: 'KubeadmConfigTemplate', variables }, ({ spec, variables }) => {
  setField(spec, 'ntp.enabled', true);
  setField(spec, 'ntp.servers', variables.ntpServers);
});

const controlPlane = mutator({ kind: 'KubeadmControlPlaneTemplate', variables }, ({ spec, variables }) => {
  setField(spec, 'kubeadmConfigSpec.ntp.enabled', true);
  setField(spec, 'kubeadmConfigSpec.ntp.servers', variables.ntpServers);
});

export default new Extension()
  .discoverVariables('variables', variables)
  .generatePatches('patches-v1', [workers, controlPlane]);
