import { readdirSync, readFileSync } from 'node:fs';
import { Command } from 'commander';

/** What each file in `commands/` exports. The file's name is the command's. */
interface CommandModule {
  command(): Command;
}

/** The command tree. Given the name of a command, it loads only that one, which keeps start-up short. */
export async function buildProgram(wanted?: string): Promise<Command> {
  const { description, version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Command('topologist').description(description).version(version).enablePositionalOptions();
  const folder = new URL('./commands/', import.meta.url);
  const files = readdirSync(folder).filter((file) => file.endsWith('.js'));
  for (const file of files.includes(`${wanted}.js`) ? [`${wanted}.js`] : files.sort()) {
    const module: CommandModule = await import(new URL(file, folder).href);
    program.addCommand(module.command());
  }
  return program;
}
