export const kubernetesMinor = '1.34';
const kubernetesVersion = `${kubernetesMinor}.3`;

export interface BinarySource {
  /** The conda-forge package that holds the program. */
  condaPackage: string;
  /** Whether the envtest archive holds it too. */
  inEnvtest: boolean;
}

export const binarySources = {
  etcd: { condaPackage: 'etcd', inEnvtest: true },
  'kube-apiserver': { condaPackage: `kubernetes-server=${kubernetesVersion}`, inEnvtest: true },
  'kube-controller-manager': { condaPackage: `kubernetes-server=${kubernetesVersion}`, inEnvtest: false },
  kubectl: { condaPackage: `kubernetes-client=${kubernetesVersion}`, inEnvtest: true },
  kustomize: { condaPackage: 'kustomize', inEnvtest: false },
  moto_server: { condaPackage: 'moto', inEnvtest: false },
  traefik: { condaPackage: 'traefik', inEnvtest: false },
} satisfies Record<string, BinarySource>;

export type BinaryName = keyof typeof binarySources;
