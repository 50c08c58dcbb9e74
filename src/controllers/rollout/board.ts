import type { Cluster } from '../../api/index.js';
import { formatKey, keyOf } from '../../core/index.js';
import { equal } from '../../json/index.js';
import { classRefOf } from '../../topology/objects.js';
import type { Fleet } from '../../topology/rollout/gate.js';
import { type Policy, policyOf } from '../../topology/rollout/policy.js';
import { type Schedule, schedule } from '../../topology/rollout/schedule.js';
import { type Standing, standingOf } from '../../topology/rollout/standing.js';
import { type Fingerprints, type RolloutState, readRolloutState } from '../../topology/rollout/state.js';
import type { ControllerContext } from '../context.js';
import { BY_CLASS } from '../informers.js';

interface Entry {
  standing: Standing;
  /** The change that `standing.noticedAt` is about. */
  wants?: Fingerprints;
  /** What its condition says that it waits for. */
  told?: string;
}

/** One pass's dealings with the board. */
export interface Seat extends Fleet {
  /** Call with the Cluster as stored, once no write of the pass is in doubt. Until then a granted turn counts. */
  close(cluster: Cluster): void;
}

export interface Overview {
  policy: Policy;
  standings: Standing[];
  schedule: Schedule;
  /** The Clusters that may have a change to take and not know it, as an extension's changes come unannounced. */
  unchecked: string[];
}

/**
 * Where every Cluster of a class with waves stands. The state is in the Clusters' annotations; the board only has it
 * sooner than the cache. A turn is granted and noted in one synchronous step, so passes cannot overbook the slots.
 */
export class Board {
  /** Called when a class's schedule may have changed. */
  onChange: (classKey: string) => void = () => {};
  /** Called when a Cluster starts or finishes a turn. */
  onTurn: (cluster: Cluster, started: boolean) => void = () => {};
  readonly #entries = new Map<string, Entry>();
  /** For each class, when a change that nobody had seen was last found. Every Cluster needs a pass after that. */
  readonly #surprises = new Map<string, number>();
  /** Orders passes against each other, which the clock could not do within a millisecond. */
  #ticks = 0;

  constructor(private readonly context: ControllerContext) {}

  /** `cluster` must be as stored, with no write in doubt. */
  open(cluster: Cluster): Seat {
    const key = keyOf(cluster);
    const classKey = formatKey(classRefOf(cluster));
    const began = ++this.#ticks;
    const earlier = this.#entries.get(key);
    const hadTurn = readRolloutState(cluster).turn?.since;
    if (earlier) this.#note(cluster, readRolloutState(cluster), earlier.standing.checkedAt);
    return {
      now: Date.now(),
      requestTurn: (state) => this.#requestTurn(classKey, cluster, state, began),
      close: (stored) => {
        if (!this.#policyOf(classKey)) return this.forget(key);
        const state = readRolloutState(stored);
        this.#note(stored, state, began);
        if (state.turn?.since !== hadTurn) this.onTurn(stored, !!state.turn);
        this.onChange(classKey);
      },
    };
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }

  toldOf(key: string): string | undefined {
    return this.#entries.get(key)?.told;
  }

  /** Undefined for a class without waves. */
  overview(classKey: string): Overview | undefined {
    const policy = this.#policyOf(classKey);
    if (!policy) return undefined;
    const standings = this.context.informers.clusters.byIndex(BY_CLASS, classKey).map((cluster) => {
      return this.#entries.get(keyOf(cluster))?.standing ?? { ...standingOf(cluster), checkedAt: 0 };
    });
    const surprise = this.#surprises.get(classKey) ?? 0;
    const unchecked = standings.filter(({ checkedAt = 0 }) => checkedAt < surprise).map(({ key }) => key);
    return { policy, standings, schedule: schedule(policy, standings, Date.now()), unchecked };
  }

  #policyOf(classKey: string): Policy | undefined {
    const clusterClass = this.context.informers.clusterClasses.get(classKey);
    return clusterClass && policyOf(clusterClass);
  }

  #note(cluster: Cluster, state: RolloutState, checkedAt: number | undefined): Entry {
    const key = keyOf(cluster);
    const earlier = this.#entries.get(key);
    const noticedAt = earlier && equal(earlier.wants, state.wants) ? earlier.standing.noticedAt : ++this.#ticks;
    const entry = {
      standing: { ...standingOf(cluster, state), checkedAt, noticedAt },
      wants: state.wants,
      told: earlier?.told,
    };
    this.#entries.set(key, entry);
    return entry;
  }

  #requestTurn(classKey: string, cluster: Cluster, state: RolloutState, began: number): string | undefined {
    const earlier = this.#entries.get(keyOf(cluster));
    const wasChecked = (earlier?.standing.checkedAt ?? 0) >= (this.#surprises.get(classKey) ?? 0);
    if (wasChecked && !equal(earlier?.wants, state.wants)) this.#surprises.set(classKey, began);
    const entry = this.#note(cluster, state, began);
    const { key, waiting } = entry.standing;
    const result = this.overview(classKey)?.schedule;
    entry.told = result?.start.has(key) ? undefined : (result?.waits.get(key) ?? 'its turn');
    if (entry.told) return entry.told;
    const rolling = { since: Date.now(), returning: waiting === 'back' };
    entry.standing = { ...entry.standing, waiting: undefined, failure: undefined, rolling };
    return undefined;
  }
}
