// Creates and deletes clusters for a given time, and shows whether the controller's memory grows.
import { Command } from 'commander';
import { kinds } from '../dist/api/names.js';
import { duration, integerFrom } from '../dist/cli/flag-values.js';
import { waitFor } from '../dist/testing/index.js';
import { usageOf } from './fleet/meters.mjs';
import { onStage, sideBySide } from './fleet/stage.mjs';
import { watchFleet } from './fleet/view.mjs';
import { cluster } from './fleet/workload.mjs';

const LINES = 30;

/** Each round uses new names, so that anything kept by name shows as growth. */
async function soak({ client, controller }, { clusters: size, duration: durationMs }) {
  const view = await watchFleet(client);
  const until = (description, probe) =>
    waitFor(probe, { description, timeoutMs: 120_000 + size * 3000, signal: controller.ended });
  const [samples, started] = [[], performance.now()];
  let nextLineMs = 0;
  try {
    for (let done = 0; performance.now() - started < durationMs; done += size) {
      const fleet = Array.from({ length: size }, (_, at) => cluster(done + at));
      await sideBySide(fleet, (object) => client.create(object));
      await until('the Clusters to be reconciled', () => view.isComplete(size, 'build1'));
      await sideBySide(fleet, ({ metadata }) => client.delete(kinds.cluster, metadata));
      await until('the Clusters to be gone', () => view.clusters.size + view.deployments.size === 0);
      const [ms, { memoryMiB }] = [performance.now() - started, usageOf(controller.pid)];
      samples.push({ hours: ms / 3_600_000, memoryMiB });
      if (ms < nextLineMs) continue;
      nextLineMs = ms + durationMs / LINES;
      console.log(`${(ms / 60_000).toFixed(1).padStart(6)} min  ${memoryMiB.toFixed(0)} MiB  ${done + size} clusters`);
    }
    return samples;
  } finally {
    view.stop();
  }
}

/** A least-squares line through the second half of the samples. In the first, the heap is still finding its size. */
function trendOf(samples) {
  const late = samples.slice(Math.floor(samples.length / 2));
  if (late.length < 3) return 'Too few rounds for a trend: give a longer --duration or fewer --clusters.';
  const mean = (of) => late.reduce((sum, sample) => sum + of(sample), 0) / late.length;
  const [middle, level] = [mean(({ hours }) => hours), mean(({ memoryMiB }) => memoryMiB)];
  const covariance = mean(({ hours, memoryMiB }) => (hours - middle) * (memoryMiB - level));
  const slope = covariance / mean(({ hours }) => (hours - middle) ** 2);
  const highest = Math.max(...samples.map(({ memoryMiB }) => memoryMiB));
  const trend = `${slope < 0 ? '' : '+'}${slope.toFixed(1)} MiB an hour`;
  return `Last ${late.length} rounds: mean ${level.toFixed(0)} MiB, trend ${trend}. Highest: ${highest.toFixed(0)} MiB.`;
}

const program = new Command('node bench/soak.mjs')
  .description("Create and delete clusters, and follow the controller's resident memory")
  .option('--controller <command>', "a shell command that takes the flags of `topologist run`; default: this project's")
  .option('--duration <duration>', 'such as 10m', duration, duration('1h'))
  .option('--clusters <n>', 'in each round', integerFrom(1, 100_000), 20)
  .action(async (options) => {
    const stage = { command: options.controller, args: ['--standalone'], garbageCollector: true };
    console.log(trendOf(await onStage(stage, (started) => soak(started, options))));
  });
await program.parseAsync().catch((error) => program.error(`error: ${error.message}`));
