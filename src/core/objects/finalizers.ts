import { type Client, isConflict, isNotFound, type KubeObject } from '../../kube/index.js';

const MAX_ATTEMPTS = 5;

export function hasFinalizer({ metadata }: KubeObject, finalizer: string): boolean {
  return metadata.finalizers?.includes(finalizer) ?? false;
}

/** Resolves to the object as it is now, or `undefined` if it is gone. One that is being deleted is left as it is. */
export function addFinalizer<T extends KubeObject>(
  client: Client,
  object: T,
  finalizer: string,
): Promise<T | undefined> {
  return patchFinalizers(client, object, (current) => {
    if (hasFinalizer(current, finalizer) || current.metadata.deletionTimestamp) return undefined;
    return [...(current.metadata.finalizers ?? []), finalizer];
  });
}

export async function removeFinalizer(client: Client, object: KubeObject, finalizer: string): Promise<void> {
  await patchFinalizers(client, object, (current) =>
    hasFinalizer(current, finalizer) ? current.metadata.finalizers?.filter((other) => other !== finalizer) : undefined,
  );
}

/** The list is replaced whole, so the patch is conditional: it must not undo another controller's change. */
async function patchFinalizers<T extends KubeObject>(
  client: Client,
  object: T,
  next: (current: T) => string[] | undefined,
): Promise<T | undefined> {
  const kind = { apiVersion: object.apiVersion, kind: object.kind };
  let current: T | undefined = object;
  for (let attempt = 1; current && current.metadata.uid === object.metadata.uid; attempt++) {
    const finalizers = next(current);
    if (!finalizers) return current;
    try {
      const metadata = { finalizers, resourceVersion: current.metadata.resourceVersion };
      return await client.mergePatch<T>(kind, object.metadata, { metadata });
    } catch (error) {
      if (isNotFound(error)) break;
      if (!isConflict(error) || attempt === MAX_ATTEMPTS) throw error;
      current = await client.find<T>(kind, object.metadata);
    }
  }
  return undefined;
}
