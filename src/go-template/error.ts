/** A template that cannot be parsed or rendered. Only `fail` can put a value from the data into the message. */
export class TemplateError extends Error {
  override readonly name = 'TemplateError';

  constructor(
    readonly phase: 'parse' | 'exec',
    /** The line of the template, counted from 1. */
    readonly line: number,
    /** The message without its line. */
    readonly reason: string,
  ) {
    super(`line ${line}: ${reason}`);
  }
}

/** A failure whose line is not known where it happens. Its message must not hold data. */
export class Fault extends Error {}

export function fault(reason: string): never {
  throw new Fault(reason);
}
