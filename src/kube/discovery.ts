import { isNotFound, UnknownKindError } from './errors.js';
import type { KindOf, Resource } from './kind.js';
import type { Kind } from './object.js';
import type { Transport } from './transport.js';

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** Maps kinds to resources, one group version at a time. A miss always asks again, so new CRDs are found. */
export class Discovery {
  private readonly known = new Map<string, Resource>();
  private readonly refreshing = new Map<string, Promise<void>>();

  constructor(private readonly transport: Transport) {}

  /** Spares the request for a kind whose resource is known, as from its CRD. */
  register(kind: Kind, resource: Resource): void {
    this.known.set(`${kind.apiVersion} ${kind.kind}`, resource);
  }

  /** Asks again next time, as after its CRD was deleted. */
  forget(kind: Kind): void {
    this.known.delete(`${kind.apiVersion} ${kind.kind}`);
  }

  /** What is known without asking. */
  peek(kind: KindOf): Resource | undefined {
    return kind.resource?.plural ? kind.resource : this.known.get(`${kind.apiVersion} ${kind.kind}`);
  }

  /** Throws an `UnknownKindError` if the server does not serve the kind. */
  async resolve(kind: KindOf): Promise<Resource> {
    if (!this.peek(kind)) await this.refresh(kind.apiVersion);
    else if (kind.resource?.plural) this.register(kind, kind.resource);
    const resource = this.peek(kind);
    if (!resource) throw new UnknownKindError(`the API server does not serve ${kind.kind} in ${kind.apiVersion}`);
    return resource;
  }

  /** The path of a kind's collection or, given a name, of one object. */
  async path(kind: KindOf, namespace: string | undefined, name?: string): Promise<string> {
    const { plural, namespaced } = await this.resolve(kind);
    if (namespaced && !namespace && name !== undefined)
      throw new Error(`${kind.kind} ${name}: a namespace is required`);
    const scope = namespaced && namespace ? `/namespaces/${segment(kind, 'namespace', namespace)}` : '';
    const collection = `${versionPath(kind.apiVersion)}${scope}/${plural}`;
    return name === undefined ? collection : `${collection}/${segment(kind, 'name', name)}`;
  }

  private refresh(apiVersion: string): Promise<void> {
    let pending = this.refreshing.get(apiVersion);
    if (!pending) {
      pending = this.load(apiVersion).finally(() => this.refreshing.delete(apiVersion));
      this.refreshing.set(apiVersion, pending);
    }
    return pending;
  }

  private async load(apiVersion: string): Promise<void> {
    try {
      const { resources } = await this.transport.json<ResourceList>({ path: versionPath(apiVersion) });
      for (const { name, kind, namespaced } of resources) {
        if (!name.includes('/')) this.register({ apiVersion, kind }, { plural: name, namespaced });
      }
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  }
}

function versionPath(apiVersion: string): string {
  if (!/^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9][a-z0-9-]*$/.test(apiVersion ?? '')) {
    throw new UnknownKindError(`${JSON.stringify(apiVersion)} is not an apiVersion`);
  }
  return apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
}

/** A name from a user's reference must not be able to address another path. */
function segment(kind: Kind, field: string, value: string): string {
  if (!value || value === '.' || value === '..' || /[/%]/.test(value)) {
    throw new Error(`${kind.kind}: ${JSON.stringify(value)} is not a valid ${field}`);
  }
  return encodeURIComponent(value);
}
