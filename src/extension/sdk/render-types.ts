import type { JsonObject } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';

/** ClusterClasses, their templates and Clusters. An ExtensionConfig among them supplies its settings. */
export interface RenderInput {
  /** YAML or JSON files, or folders of them. */
  files?: readonly string[];
  /** More objects. One with the name of an object in the files takes its place. */
  objects?: readonly object[];
}

export type RenderedObject = KubeObject & JsonObject;
