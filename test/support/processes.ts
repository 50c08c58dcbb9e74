import { execFileSync } from 'node:child_process';

/** The command lines of the running processes that mention `text`, such as a test's own temporary directory. */
export function processesMentioning(text: string): string[] {
  const commands = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8', maxBuffer: 64 << 20 });
  return commands.split('\n').filter((command) => command.includes(text));
}
