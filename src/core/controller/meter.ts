import type { Clock } from '../clock.js';
import type { Metrics } from '../metrics.js';
import { Priority } from '../queue/priority-set.js';
import type { Workers } from './workers.js';

export type Outcome = 'success' | 'requeue_after' | 'error' | 'terminal';

export interface ControllerMeter {
  added(): void;
  timedOut(): void;
  finished(outcome: Outcome, waitedMs: number, tookMs: number): void;
}

/** A controller's counters, under the names and labels that controller-runtime's dashboards expect. */
export function controllerMeter(metrics: Metrics, controller: string): ControllerMeter {
  const [own, queue] = [{ controller }, { name: controller, controller }];
  const counter = (name: string, help: string, labels: Record<string, string>) => {
    const series = metrics.counter(name, help, Object.keys(labels)).labels(labels);
    series.inc(0);
    return series;
  };
  const histogram = (name: string, help: string, labels: Record<string, string>) =>
    metrics.histogram(name, help, Object.keys(labels)).labels(labels);
  const total = (result: string) =>
    counter('controller_runtime_reconcile_total', 'Reconciles, by result.', { controller, result });
  const errors = counter('controller_runtime_reconcile_errors_total', 'Reconciles that failed.', own);
  const terminal = counter('controller_runtime_terminal_reconcile_errors_total', 'Failures that are not retried.', own);
  const counted = {
    success: [total('success')],
    requeue_after: [total('requeue_after')],
    error: [total('error'), errors, counter('workqueue_retries_total', 'Keys queued again after a failure.', queue)],
    terminal: [total('error'), errors, terminal],
  };
  const adds = counter('workqueue_adds_total', 'Keys that joined the queue.', queue);
  const timeouts = counter('controller_runtime_reconcile_timeouts_total', 'Reconciles that ran out of time.', own);
  const waited = histogram('workqueue_queue_duration_seconds', 'How long a key waited for a worker.', queue);
  const worked = histogram('workqueue_work_duration_seconds', 'How long a key was held.', queue);
  const took = histogram('controller_runtime_reconcile_time_seconds', 'How long a reconcile took.', own);
  return {
    added: () => adds.inc(),
    timedOut: () => timeouts.inc(),
    finished(outcome, waitedMs, tookMs) {
      for (const series of counted[outcome]) series.inc();
      waited.observe(waitedMs / 1000);
      worked.observe(tookMs / 1000);
      took.observe(tookMs / 1000);
    },
  };
}

export function gaugeWorkers(metrics: Metrics, controller: string, workers: Workers, clock: Clock): void {
  const [own, queue] = [{ controller }, { name: controller, controller }];
  const gauge = (name: string, help: string, labels: Record<string, string>, value: () => number) =>
    metrics.gauge(name, help, Object.keys(labels), (series) => series.set(labels, value()));
  const ages = () => [...workers.running].map(({ startedAt }) => (clock.now() - startedAt) / 1000);
  gauge('controller_runtime_max_concurrent_reconciles', 'Workers.', own, () => workers.concurrency);
  gauge('controller_runtime_active_workers', 'Workers that are busy.', own, () => workers.attached.size);
  gauge('workqueue_unfinished_work_seconds', 'The summed age of running reconciles.', queue, () =>
    ages().reduce((sum, age) => sum + age, 0),
  );
  gauge(
    'workqueue_longest_running_processor_seconds',
    'The age of the oldest running reconcile.',
    queue,
    () => ages()[0] ?? 0,
  );
  metrics.gauge('workqueue_depth', 'Keys waiting for a worker.', ['name', 'controller', 'priority'], (series) => {
    series.set({ ...queue, priority: Priority.normal }, 0);
    for (const [priority, size] of workers.queue.sizeByPriority()) series.set({ ...queue, priority }, size);
  });
}
