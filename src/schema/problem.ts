/** One thing wrong with an object. */
export interface Problem {
  /** Where, such as `spec.topology.variables[region].value.size`. */
  path: string;
  message: string;
}

/** Longer names are not compared, which bounds the quadratic edit distance. */
const MAX_COMPARED_LENGTH = 256;

/** Returns ` (did you mean "x"?)` for the candidate nearest to `name`, or '' when none is near. */
export function suggest(name: string, candidates: Iterable<string>): string {
  if (name.length > MAX_COMPARED_LENGTH) return '';
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.max(1, Math.floor(name.length / 3))) + 1;
  for (const candidate of [...candidates].sort()) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= bestDistance) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance && distance < name.length) {
      best = candidate;
      bestDistance = distance;
    }
  }
  return best === undefined ? '' : ` (did you mean ${JSON.stringify(best)}?)`;
}

/** Counts the insertions, deletions, replacements and swaps of neighbours between two names. */
function editDistance(a: string, b: string): number {
  const cell = (row: number[], column: number): number => row[column] ?? Number.POSITIVE_INFINITY;
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const replace = cell(previous, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const swap = swapped ? cell(twoBack, j - 2) + 1 : replace;
      row.push(Math.min(cell(previous, j) + 1, cell(row, j - 1) + 1, replace, swap));
    }
    twoBack = previous;
    previous = row;
  }
  return cell(previous, b.length);
}
