import { type JsonObject, mutator, setField, upsert } from 'topologist/extension';
import { z } from 'zod';
import { kubeadmConfig, writeFile } from './kubeadm.js';

const POLICY_FOLDER = '/etc/kubernetes/audit';
const LOG_FOLDER = '/var/log/kubernetes/audit';
const API_SERVER = ['clusterConfiguration', 'apiServer'];

export const auditVariables = {
  audit: z
    .object({
      level: z.enum(['Metadata', 'Request', 'RequestResponse']).default('Metadata').describe('How much is logged.'),
      retentionDays: z.int().min(1).max(3650).default(30).describe('How long old logs stay on the machine.'),
    })
    .optional()
    .describe("Turns on the API server's audit log.")
    .meta({ example: { level: 'Request', retentionDays: 7 } }),
};

export const audit = mutator({ kind: 'KubeadmControlPlaneTemplate', variables: auditVariables }, (template) => {
  const { audit } = template.variables;
  if (!audit) return;
  const config = kubeadmConfig(template);
  writeFile(config, `${POLICY_FOLDER}/policy.yaml`, '0600', policy(audit.level));
  mount(config, 'audit-policy', POLICY_FOLDER, true);
  mount(config, 'audit-log', LOG_FOLDER, false);
  const flags = {
    'audit-policy-file': `${POLICY_FOLDER}/policy.yaml`,
    'audit-log-path': `${LOG_FOLDER}/audit.log`,
    'audit-log-maxage': String(audit.retentionDays),
    'audit-log-maxsize': '100',
    'audit-log-maxbackup': '10',
  };
  for (const [name, value] of Object.entries(flags)) {
    // v1beta1 keeps the flags in a map, v1beta2 in a list.
    if (template.apiVersion.endsWith('/v1beta1')) setField(config, [...API_SERVER, 'extraArgs', name], value);
    else upsert(config, [...API_SERVER, 'extraArgs'], 'name', { name, value });
  }
});

function mount(config: JsonObject, name: string, folder: string, readOnly: boolean): void {
  const volume = { name, hostPath: folder, mountPath: folder, pathType: 'DirectoryOrCreate' };
  upsert(config, [...API_SERVER, 'extraVolumes'], 'name', readOnly ? { ...volume, readOnly } : volume);
}

function policy(level: string): string[] {
  return [
    'apiVersion: audit.k8s.io/v1',
    'kind: Policy',
    'omitStages: [RequestReceived]',
    'rules:',
    '  - level: None',
    '    nonResourceURLs: [/healthz*, /livez*, /readyz*, /version]',
    '  # The bodies of these hold credentials.',
    '  - level: Metadata',
    '    resources:',
    '      - resources: [secrets, configmaps, serviceaccounts/token]',
    '      - group: authentication.k8s.io',
    '        resources: [tokenreviews]',
    `  - level: ${level}`,
  ];
}
