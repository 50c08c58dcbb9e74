export const HOOKS_API_VERSION = 'hooks.runtime.cluster.x-k8s.io/v1alpha1';

/** Lifecycle hooks whose reply can hold the operation back with `retryAfterSeconds`. */
export const BLOCKING_HOOKS = [
  'BeforeClusterCreate',
  'BeforeClusterUpgrade',
  'BeforeControlPlaneUpgrade',
  'AfterControlPlaneUpgrade',
  'BeforeWorkersUpgrade',
  'AfterWorkersUpgrade',
  'AfterClusterUpgrade',
  'BeforeClusterDelete',
] as const;

export const LIFECYCLE_HOOKS = [...BLOCKING_HOOKS, 'AfterControlPlaneInitialized'] as const;

export const HOOK_NAMES = [
  'GeneratePatches',
  'ValidateTopology',
  'DiscoverVariables',
  'GenerateUpgradePlan',
  ...LIFECYCLE_HOOKS,
] as const;

export type BlockingHook = (typeof BLOCKING_HOOKS)[number];
export type LifecycleHook = (typeof LIFECYCLE_HOOKS)[number];
export type HookName = (typeof HOOK_NAMES)[number];

export function isHookName(name: string): name is HookName {
  return (HOOK_NAMES as readonly string[]).includes(name);
}

export function isBlockingHook(name: string): name is BlockingHook {
  return (BLOCKING_HOOKS as readonly string[]).includes(name);
}

export const DISCOVERY_PATH = `/${HOOKS_API_VERSION}/discovery`;

/** Where a server serves a handler. `handler` is its own name, without that of the ExtensionConfig. */
export function handlerPath(hook: HookName, handler: string): string {
  return `/${HOOKS_API_VERSION}/${hook}/${handler}`.toLowerCase();
}
