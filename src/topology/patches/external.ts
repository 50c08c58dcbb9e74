import type { ExtensionCaller, PatchItem, ValidateTopologyItem } from '../../api/hooks/index.js';
import type { ExternalPatchDefinition } from '../../api/index.js';
import { applyMergePatch, isObject, type Json } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { TopologyError, within } from '../error.js';
import { checkLimits } from '../limits.js';
import { describe } from '../objects.js';
import { accept, type Item } from './items.js';
import { applyOperation, type Operation } from './json-patch.js';
import type { PatchObserver } from './trace.js';
import type { Scope } from './variables.js';

/** Each operation copies the containers above its target, so their number bounds the work. */
export const MAX_OPERATIONS = 10_000;

/** Extensions need a UID only to address their reply. A predictable one makes requests comparable. */
const uidAt = (index: number): string => `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;

export function requestItem({ holder, template, group }: Item, scope: Scope): ValidateTopologyItem {
  return { holderReference: holder, object: template, variables: scope.of(group) };
}

function decode({ patch, patchType }: PatchItem): Json {
  const text = Buffer.from(patch, 'base64').toString();
  if (text === '' && patchType === 'JSONMergePatch') return {};
  let decoded: Json;
  try {
    decoded = JSON.parse(text);
  } catch {
    throw new TopologyError(`the ${patchType} is not JSON`);
  }
  checkLimits(`the ${patchType}`, decoded);
  return decoded;
}

function operationsOf(decoded: Json): Operation[] {
  if (decoded === null) return [];
  if (!Array.isArray(decoded) || !decoded.every(isObject))
    throw new TopologyError('the JSONPatch is no list of operations');
  if (decoded.length > MAX_OPERATIONS) throw new TopologyError(`the JSONPatch has over ${MAX_OPERATIONS} operations`);
  return decoded as unknown as Operation[];
}

/** Go's merge patch, unlike the RFC, also drops the null fields of objects inside lists. */
function withoutNullsInLists(value: Json, inList = false): Json {
  if (Array.isArray(value)) return value.map((item) => withoutNullsInLists(item, true));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).filter(([, member]) => !inList || member !== null);
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutNullsInLists(member, inList)]));
}

function applyReply(reply: PatchItem, item: Item, patch: number, observer?: PatchObserver): void {
  const decoded = decode(reply);
  let document = item.template as unknown as Json;
  const advance = (next: Json, operation?: Operation): void => {
    const [before, after] = [document, next] as unknown as [KubeObject, KubeObject];
    observer?.see({ type: 'applied', patch, role: item.piece.role, operation, before, after });
    document = next;
  };
  if (reply.patchType === 'JSONMergePatch') advance(applyMergePatch(document, withoutNullsInLists(decoded)));
  else {
    for (const [index, operation] of operationsOf(decoded).entries()) {
      try {
        advance(applyOperation(document, operation), operation);
      } catch (error) {
        throw within(`operation ${index} (${`${operation.op} ${operation.path}`.slice(0, 200)})`, error);
      }
    }
  }
  // `copy` shares what it copies, so a few operations can describe an enormous object.
  checkLimits('the result', document);
  item.template = accept(item, document);
}

export async function applyExternal(
  { generatePatchesExtension: handler = '', settings }: ExternalPatchDefinition,
  index: number,
  items: Item[],
  scope: Scope,
  extensions: ExtensionCaller,
  observer?: PatchObserver,
): Promise<void> {
  const sent = items.map((item, at) => ({ uid: uidAt(at), ...requestItem(item, scope) }));
  const reply = await extensions.call('GeneratePatches', handler, { settings, variables: scope.global, items: sent });
  for (const patch of reply.items ?? []) {
    const item = items[sent.findIndex(({ uid }) => uid === patch.uid)];
    if (!item) throw new TopologyError(`${handler} sent a patch for a uid that was not in the request`);
    try {
      applyReply(patch, item, index, observer);
    } catch (error) {
      throw within(`${describe(item.template)} for ${item.group.role}`, error);
    }
  }
}
