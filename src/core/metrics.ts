import { Counter, Gauge, Histogram, type Registry } from 'prom-client';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** Creates each metric on first use, so that several controllers can share one under different labels. */
export class Metrics {
  private readonly samplers = new Map<string, ((gauge: Gauge) => void)[]>();

  constructor(readonly registry: Registry) {}

  counter(name: string, help: string, labelNames: string[]): Counter {
    return (
      (this.registry.getSingleMetric(name) as Counter) ??
      new Counter({ name, help, labelNames, registers: [this.registry] })
    );
  }

  /** Of durations in seconds. */
  histogram(name: string, help: string, labelNames: string[]): Histogram {
    return (
      (this.registry.getSingleMetric(name) as Histogram) ??
      new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] })
    );
  }

  /** `sample` sets the values at each scrape, so nothing is spent between scrapes. */
  gauge(name: string, help: string, labelNames: string[], sample: (gauge: Gauge) => void): void {
    if (!this.samplers.has(name)) {
      const collect = () => {
        gauge.reset();
        for (const each of this.samplers.get(name) ?? []) each(gauge);
      };
      const gauge: Gauge = new Gauge({ name, help, labelNames, collect, registers: [this.registry] });
    }
    this.samplers.set(name, [...(this.samplers.get(name) ?? []), sample]);
  }
}
