/** The name of the variable that holds the builtins. */
export const BUILTIN_VARIABLE = 'builtin';

export type BuiltinMetadata = {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
};

export type ClusterBuiltins = {
  name?: string;
  namespace?: string;
  uid?: string;
  metadata?: BuiltinMetadata;
  topology?: {
    version?: string;
    classRef?: { name: string; namespace: string };
    class?: string;
    classNamespace?: string;
  };
  network?: { serviceDomain?: string; services?: string[]; pods?: string[] };
};

export type ControlPlaneBuiltins = {
  version?: string;
  metadata?: BuiltinMetadata;
  name?: string;
  replicas?: number;
  machineTemplate?: { infrastructureRef?: { name?: string } };
};

/** The builtins of a MachineDeployment or of a MachinePool. */
export type WorkerBuiltins = {
  version?: string;
  metadata?: BuiltinMetadata;
  class?: string;
  name?: string;
  topologyName?: string;
  replicas?: number;
  bootstrap?: { configRef?: { name?: string } };
  infrastructureRef?: { name?: string };
};

/** `cluster` comes with the request's variables; each of the others comes with the templates that it describes. */
export type Builtins = {
  cluster?: ClusterBuiltins;
  controlPlane?: ControlPlaneBuiltins;
  machineDeployment?: WorkerBuiltins;
  machinePool?: WorkerBuiltins;
};
