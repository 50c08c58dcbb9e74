import { Argument, Command, type Option } from 'commander';
import { buildProgram } from '../program.js';

// The scripts only pass the typed words to `completion --words`, so they never go out of date and evaluate nothing.
// Where there is no candidate, the shell completes file names.
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_topologist() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done \\
    < <(topologist completion --words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _topologist topologist`,
  zsh: `#compdef topologist
_topologist() {
  local -a found
  found=(\${(f)"$(topologist completion --words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _topologist topologist`,
  fish: `function __topologist_words
  set -l typed (commandline -opc)
  set -l current (commandline -ct)
  topologist completion --words -- $typed[2..] "$current" 2>/dev/null
end
complete -c topologist -a '(__topologist_words)'`,
};

async function candidates(words: readonly string[]): Promise<string[]> {
  const [typed, current] = [words.slice(0, -1), words.at(-1) ?? ''];
  let command = await buildProgram(typed[0]);
  for (const word of typed) command = command.commands.find((each) => each.name() === word) ?? command;
  const options = command.createHelp().visibleOptions(command);
  const takesValue = ({ long, short, required }: Option): boolean =>
    required && [long, short].includes(typed.at(-1) ?? '');
  const open = options.find(takesValue);
  const values = [
    ...command.commands.map((each) => each.name()),
    ...(command.registeredArguments[0]?.argChoices ?? []),
  ];
  const names = current.startsWith('-') ? options.flatMap(({ long }) => long ?? []) : values;
  return (open ? (open.argChoices ?? []) : names).filter((word) => word.startsWith(current));
}

export function command(): Command {
  const completion = new Command('completion');
  return completion
    .description('Print the script that completes commands and flags, as in: source <(topologist completion bash)')
    .usage('<shell>')
    .addArgument(new Argument('[shell]').choices(Object.keys(SCRIPTS)).argParser((word) => word))
    .addOption(completion.createOption('--words').hideHelp())
    .allowExcessArguments()
    .action(async (shell: string, { words }: { words?: boolean }) => {
      if (words) for (const word of await candidates(completion.args)) console.log(word);
      else if (Object.hasOwn(SCRIPTS, shell)) console.log(SCRIPTS[shell]);
      else throw new Error(`name a shell: ${Object.keys(SCRIPTS).join(', ')}`);
    });
}
