import type { Colour, Paint } from '../terminal.js';
import type { Group } from './groups.js';
import type { Plan, Verdict } from './types.js';
import { waveLines } from './waves.js';
import { clusterNames, diffLines, replacedLines, summaryRows, titleOf } from './wording.js';

const VERDICT_COLOURS: Readonly<Record<Verdict, Colour>> = {
  failed: 'red',
  rollout: 'magenta',
  'in-place': 'yellow',
  created: 'green',
  unchanged: 'plain',
};
const SIGN_COLOURS: Readonly<Record<string, Colour>> = { '+': 'green', '-': 'red', '~': 'yellow', '!': 'magenta' };

export function planText(plan: Plan, groups: readonly Group[], paint: Paint): string {
  const summary = summaryRows(plan).map(({ verdict, label, figure }) =>
    paint(plan.summary[verdict] > 0 ? VERDICT_COLOURS[verdict] : 'plain', `${`${label}:`.padEnd(19)}${figure}`),
  );
  const sections = groups.flatMap((group) => [
    '',
    paint('bold', titleOf(group)),
    ...[clusterNames(group), ...replacedLines(group), ...group.remarks].map((line) =>
      paint('plain', line.replace(/^/gm, '  ')),
    ),
    ...diffLines(group).map((line) => paint(SIGN_COLOURS[line.charAt(0)] ?? 'plain', line)),
  ]);
  const waves = plan.rollouts.length > 0 ? ['', ...waveLines(plan).map((line) => paint('plain', line))] : [];
  return `${[...summary, ...waves, ...sections].join('\n')}\n`;
}
