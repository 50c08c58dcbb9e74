import { type CallContext, type Cluster, Extension, type HandlerReply } from 'topologist/extension';
import { parseSchedule } from './windows.js';

const WINDOWS = 'upgrade-gate.example.com/windows';
const TIME_ZONE = 'upgrade-gate.example.com/time-zone';
const APPROVED_VERSION = 'upgrade-gate.example.com/approved-version';

/** Callers do not ask again sooner than they are told, so a longer wait would delay an approval or a new schedule. */
const LONGEST_WAIT_SECONDS = 60;

/** Lets each step of an upgrade begin only inside a maintenance window. A step that has begun runs to its end. */
export function upgradeGate(now: () => Date): Extension {
  const gate = ({ cluster }: { cluster: Cluster }, { settings }: CallContext): HandlerReply<'BeforeClusterUpgrade'> => {
    const annotations = cluster.metadata.annotations ?? {};
    const windows = annotations[WINDOWS] ?? settings.windows;
    const timeZone = annotations[TIME_ZONE] ?? settings.timeZone ?? 'UTC';
    const version = cluster.spec.topology?.version;
    if (windows === undefined || annotations[APPROVED_VERSION] === version) return {};
    const time = now();
    if (parseSchedule(windows, timeZone)(time)) return {};
    return {
      // Windows open on the minute.
      retryAfterSeconds: LONGEST_WAIT_SECONDS - time.getUTCSeconds(),
      message: `waiting for a maintenance window (${windows}, ${timeZone}) or the annotation ${APPROVED_VERSION}=${version}`,
    };
  };
  return new Extension()
    .on('BeforeClusterUpgrade', 'cluster', gate)
    .on('BeforeControlPlaneUpgrade', 'control-plane', gate)
    .on('BeforeWorkersUpgrade', 'workers', gate);
}
