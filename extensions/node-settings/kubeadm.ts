import { getField, type JsonObject, type TemplateSelector, upsert } from 'topologist/extension';

/** The templates that hold a KubeadmConfig's spec. */
export const everyNode = {
  kind: ['KubeadmControlPlaneTemplate', 'KubeadmConfigTemplate'],
} satisfies TemplateSelector;

/** The KubeadmConfig spec inside a template's spec. */
export function kubeadmConfig({ kind, spec }: { kind: string; spec: JsonObject }): JsonObject {
  if (kind === 'KubeadmConfigTemplate') return spec;
  spec.kubeadmConfigSpec ??= {};
  return getField(spec, 'kubeadmConfigSpec') as JsonObject;
}

export function writeFile(config: JsonObject, path: string, permissions: string, lines: readonly string[]): void {
  upsert(config, 'files', 'path', { path, owner: 'root:root', permissions, content: `${lines.join('\n')}\n` });
}
