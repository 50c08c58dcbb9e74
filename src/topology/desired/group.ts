import type { BuiltinMetadata, Builtins } from '../../api/hooks/index.js';
import type { ClusterVariable } from '../../api/index.js';
import type { KeyPath } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { isPrivateKey } from '../bookkeeping.js';
import { isBulky, unlessEmpty, without } from '../objects.js';
import type { Role } from '../roles.js';
import type { WorkerKind } from '../worker-kinds.js';

/** A desired object that is made from one of the class's templates. */
export interface Piece {
  role: Role;
  object: KubeObject;
  template: KubeObject;
  /** `template` is a copy of the template, replaced when it changes; `object` is an instance, changed in place. */
  form: 'template' | 'object';
  /** Where its holder refers to it. */
  refPath: KeyPath;
  /** Fields that patches cannot change once the topology has set them. */
  reserved?: readonly KeyPath[];
}

/** The infrastructure cluster, the control plane or a worker group: what changes together. */
export interface Group {
  role: Role;
  main: KubeObject;
  /** Set where `main` itself comes from a template; the Cluster is then its holder. */
  mainPiece?: Omit<Piece, 'object'>;
  /** What `main` refers to. */
  parts: Piece[];
  /** The start of the names of `parts`. */
  partPrefix: string;
  healthCheck?: KubeObject;
  worker?: { workerKind: WorkerKind; className: string };
  overrides: readonly ClusterVariable[];
  builtins?: Builtins;
}

export function builtinMetadata({ metadata }: KubeObject): BuiltinMetadata {
  const labels = without(metadata.labels, isPrivateKey);
  const annotations = without(metadata.annotations, (key) => isBulky(key) || isPrivateKey(key));
  return unlessEmpty({ ...(labels && { labels }), ...(annotations && { annotations }) }) ?? {};
}
