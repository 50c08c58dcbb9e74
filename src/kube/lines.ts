const NEWLINE = 0x0a;

/** Splits chunks into lines. Bytes are joined only for a line that spans chunks, and decoded once. */
export function lineSplitter(onLine: (line: string) => void, maxLineBytes: number): (chunk: Buffer) => void {
  let partial: Buffer[] = [];
  let partialBytes = 0;
  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const line = partial.length
        ? Buffer.concat([...partial, chunk.subarray(start, end)]).toString()
        : chunk.toString('utf8', start, end);
      [partial, partialBytes, start] = [[], 0, end + 1];
      if (line) onLine(line);
    }
    if (start === chunk.length) return;
    partialBytes += chunk.length - start;
    if (partialBytes > maxLineBytes) throw new Error(`a watch event is longer than ${maxLineBytes} bytes`);
    partial.push(chunk.subarray(start));
  };
}
