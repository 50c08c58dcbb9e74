// The figures that a report's runs give, and the budget of each.

/** The fleet size at which the budget for memory holds. */
const LARGE_FLEET = 1000;

const requests = ({ perCluster: { writes, dryRuns, reads } }) => writes + dryRuns + reads;
const writes = ({ perCluster }) => perCluster.writes + perCluster.dryRuns;

/** `most` limits the figure itself, and `share` its ratio to the reference's. */
const COSTS = [
  { title: 'Create: requests per cluster', of: (phases) => requests(phases.create), most: 22 },
  { title: 'Create: time', unit: 's', of: (phases) => phases.create.seconds, share: 0.4 },
  { title: 'Create: controller CPU', unit: 's', of: (phases) => phases.create.cpuSeconds, share: 0.25 },
  { title: 'Class change: requests per cluster', of: (phases) => requests(phases.classChange), most: 11 },
  { title: 'Class change: time', unit: 's', of: (phases) => phases.classChange.seconds, share: 0.4 },
  { title: 'Status churn: requests per cluster', of: (phases) => requests(phases.statusChurn), most: 0 },
  {
    title: 'Status churn: extension calls per cluster',
    of: (phases) => phases.statusChurn.perCluster.extensionCalls,
    most: 0,
  },
  { title: 'Restart: writes and dry runs per cluster', of: (phases) => writes(phases.restart), most: 0 },
  { title: 'One edit, fleet idle', unit: 'ms', of: (phases) => phases.idleEdit.latencyMs, share: 0.5 },
  { title: 'One edit during a class change', unit: 'ms', of: (phases) => phases.busyEdit.latencyMs, share: 0.05 },
];

/**
 * One row for each figure, with a value for each controller. The first controller is judged, and the last is the
 * reference. `met` is undefined where there is no budget, or no reference to apply it to.
 */
export function figuresOf({ sizes, controllers }) {
  const [base, ...larger] = sizes;
  const rows = [
    ...COSTS.map(({ of, ...cost }) => ({ ...cost, of: (runs) => of(runs[base]) })),
    ...sizes.map((size) => ({
      title: `Highest memory, ${size} clusters`,
      unit: 'MiB',
      of: (runs) => Math.max(...Object.values(runs[size]).map(({ memoryMiB }) => memoryMiB)),
      share: size === LARGE_FLEET ? 0.6 : undefined,
    })),
    ...larger.map((size) => ({
      title: `Create: time per cluster, ${size} against ${base}`,
      unit: 'times',
      of: (runs) => runs[size].create.seconds / size / (runs[base].create.seconds / base),
      most: 1.25,
    })),
  ];
  return rows.map(({ of, ...row }) => {
    const values = controllers.map(({ runs }) => of(runs));
    const ratio = values.length > 1 && values.at(-1) > 0 ? values[0] / values.at(-1) : undefined;
    const [figure, limit] = row.share === undefined ? [values[0], row.most] : [ratio, row.share];
    return { ...row, values, ratio, met: figure === undefined || limit === undefined ? undefined : figure <= limit };
  });
}

export function formatValue(value, unit) {
  const digits = value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return [digits.toLocaleString('en-US', { maximumFractionDigits: 3 }), unit].filter(Boolean).join(' ');
}

/** A Markdown table that also lines up in a terminal. */
export function tableOf(report) {
  const names = report.controllers.map(({ name }) => name);
  const header = [`${report.sizes[0]} clusters`, ...names, 'Ratio', 'Budget', 'Met'];
  const body = figuresOf(report).map(({ title, unit, values, ratio, most, share, met }) => [
    title,
    ...values.map((value) => formatValue(value, unit)),
    ratio === undefined ? '' : formatValue(ratio),
    share ? `ratio ≤ ${share}` : most === undefined ? '' : `≤ ${most}`,
    met === undefined ? '' : met ? 'yes' : 'NO',
  ]);
  const widths = header.map((_, column) => Math.max(...[header, ...body].map((row) => row[column].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}
