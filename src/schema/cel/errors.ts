/** An expression that Kubernetes would not accept. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(reason: string, position: number) {
    super(`${reason} (at character ${position + 1})`);
  }
}

/**
 * CEL's error value, which `&&`, `||`, `all` and `exists` may absorb. Its message never holds data. It is no Error,
 * because a rule may raise one for every item of a list, and capturing a stack is slow.
 */
export class EvaluationError {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function fail(reason: string): never {
  throw new EvaluationError(reason);
}
