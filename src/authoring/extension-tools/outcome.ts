import { Buffer } from 'node:buffer';
import type { GeneratePatchesItem, HookInput, HookName, HookResponse, PatchItem } from '../../api/hooks/index.js';
import { diff } from '../../extension/diff.js';
import { formatPath, messageOf } from '../../extension/problems.js';
import { describePlace, placeOf } from '../../extension/sdk/templates.js';
import { applyMergePatch, getAt, getOwn, isObject, type Json, type JsonObject, setAt } from '../../json/index.js';
import { checkLimits } from '../../topology/limits.js';
import { applyOperation, type Operation } from '../../topology/patches/json-patch.js';

type PatchRequest = HookInput<'GeneratePatches'>;

const PATCHABLE = [['spec'], ['metadata', 'labels'], ['metadata', 'annotations']];
const BASE64 = /^[A-Za-z\d+/\r\n]*={0,2}[\r\n]*$/;

/** What a call comes to, by subject. Replies that differ only in how they say it have equal outcomes. */
export type Outcome = JsonObject;

export interface Difference {
  /** A template, a variable, or the reply itself. */
  subject: string;
  field: string;
  op: 'add' | 'remove' | 'replace';
  before?: Json;
  after?: Json;
}

export function outcomeOf(request: HookInput<HookName>, hook: HookName, reply: HookResponse<HookName>): Outcome {
  if (hook === 'GeneratePatches') return templatesOf(applyReply(request as PatchRequest, reply));
  if (hook !== 'DiscoverVariables') return { 'the reply': { ...(reply as JsonObject), message: null } };
  const { variables = [] } = reply as HookResponse<'DiscoverVariables'>;
  return Object.fromEntries(variables.map((variable) => [`variable ${variable.name}`, variable as object as Json]));
}

export function templatesOf({ items, variables }: PatchRequest): Outcome {
  const templates: Outcome = {};
  for (const item of items) {
    const name = describePlace(placeOf(item, variables));
    const subject = getOwn(templates, name) ? `${name} (${item.holderReference.fieldPath})` : name;
    const patchable: JsonObject = { metadata: {} };
    for (const path of PATCHABLE) setAt(patchable, path, getAt(item.object, path) ?? {});
    templates[subject] = patchable;
  }
  return templates;
}

export function differences(before: Outcome, after: Outcome): Difference[] {
  return diff(before, after).map(({ op, path: [subject, ...field], previous, value }) => {
    return { subject: String(subject), field: formatPath(field), op, before: previous, after: value };
  });
}

/** The request as the next patch would get it. Throws where Cluster API would refuse the reply. */
export function applyReply(request: PatchRequest, reply: HookResponse<'GeneratePatches'>): PatchRequest {
  const items = request.items.map((item) => ({ ...item }));
  for (const [index, patch] of (reply.items ?? []).entries()) {
    const item = items.find(({ uid }) => uid === patch.uid);
    if (!item) throw new Error(`items[${index}].uid is not in the request`);
    try {
      item.object = applyPatch(item.object as object as Json, patch) as object as GeneratePatchesItem['object'];
    } catch (error) {
      throw new Error(`the patch for ${describePlace(placeOf(item))} does not apply: ${messageOf(error)}`);
    }
  }
  return { ...request, items };
}

function applyPatch(template: Json, { patchType, patch }: PatchItem): JsonObject {
  const decoded = patch === '' && patchType === 'JSONMergePatch' ? {} : decode(patch);
  const result =
    patchType === 'JSONMergePatch' ? applyMergePatch(template, decoded) : applyAll(template, decoded ?? []);
  if (!isObject(result)) throw new Error('the result is not an object');
  checkLimits('the result', result);
  return { ...result, apiVersion: getAt(template, ['apiVersion']) ?? '', kind: getAt(template, ['kind']) ?? '' };
}

function applyAll(template: Json, operations: Json): Json {
  if (!Array.isArray(operations) || !operations.every(isObject)) throw new Error('it is not a list of operations');
  return (operations as object[] as Operation[]).reduce(applyOperation, template);
}

function decode(patch: string): Json {
  if (patch.replace(/[\r\n]/g, '').length % 4 !== 0 || !BASE64.test(patch)) throw new Error('it is not base64');
  try {
    return JSON.parse(Buffer.from(patch, 'base64').toString());
  } catch {
    throw new Error('it is not JSON');
  }
}
