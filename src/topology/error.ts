/** A reason why a topology cannot be reconciled. Its text is the same on every try and holds no variable value. */
export class TopologyError extends Error {
  override readonly name = 'TopologyError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The same failure, with `where` in front of its message. */
export function within(where: string, error: unknown): TopologyError {
  return new TopologyError(`${where}: ${messageOf(error)}`, { cause: error });
}
