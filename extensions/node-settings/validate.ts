import { getField, type Json, validator } from 'topologist/extension';
import { everyNode } from './kubeadm.js';

/** Of two files with one path the later silently wins, so another patch could undo a setting made here. */
export const noFileWrittenTwice = validator({}, ({ templates, refuse }) => {
  for (const { kind, spec, worker } of templates.filter(({ kind }) => everyNode.kind.includes(kind))) {
    const files = getField(spec, worker ? 'files' : 'kubeadmConfigSpec.files') ?? [];
    const written = new Set<string>();
    for (const { path, append } of files as (Json & { path: string; append?: boolean })[]) {
      if (written.has(path) && !append) {
        refuse(
          `${kind} of ${worker ? `${worker.kind} ${worker.topologyName}` : 'the control plane'} writes ${path} twice`,
        );
      }
      written.add(path);
    }
  }
});
