/** An expression that Kubernetes would not accept. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(reason: string, position: number) {
    super(`${reason} (at character ${position + 1})`);
  }
}

/** CEL's error value, which `&&`, `||`, `all` and `exists` may absorb. Its message never holds data. */
export class EvaluationError extends Error {
  override readonly name = 'EvaluationError';
}

export function fail(reason: string): never {
  throw new EvaluationError(reason);
}
