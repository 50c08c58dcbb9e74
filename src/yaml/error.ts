/** Text that cannot be read. The message never quotes the text, which may hold secrets. */
export class YamlError extends Error {
  override readonly name = 'YamlError';

  constructor(
    /** The message without its line. */
    readonly reason: string,
    /** Counted from 1. */
    readonly line: number,
  ) {
    super(`line ${line}: ${reason}`);
  }
}
