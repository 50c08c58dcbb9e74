import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { CacheDefaults } from '../cache/cache.js';
import type { Clock } from '../clock.js';
import type { WebhookServerOptions } from '../webhook/server.js';
import type { LeaderElectionOptions } from './leader-election.js';
import type { MetricsServerOptions } from './metrics-server.js';

export interface ManagerOptions {
  /** Default: JSON lines on standard output. */
  log?: Logger | undefined;
  /** Defaults for every informer, such as the one `namespace` to watch. */
  cache?: CacheDefaults | undefined;
  /** Default: none, so this process always leads. */
  leaderElection?: LeaderElectionOptions | undefined;
  /** Serves `/healthz` and `/readyz` at `HOST:PORT` or `:PORT`. Default `0`, which is off. */
  healthAddress?: string | undefined;
  /** Default: not served. */
  metrics?: MetricsServerOptions | undefined;
  /** Default: a new one. */
  registry?: Registry | undefined;
  /** Used once a handler is added to `manager.webhooks`. */
  webhooks?: WebhookServerOptions | undefined;
  /** How long a shutdown waits for work in hand. Default 25 s, within a pod's usual 30 s. */
  shutdownTimeoutMs?: number | undefined;
  clock?: Clock | undefined;
}
