import { Argument, type Command, Option } from "commander";
import { examples } from "./options.ts";

/** Each script hands the words typed so far back to this command, so none goes out of date. */
const SCRIPTS: Record<string, string> = {
  bash: `_belay() { COMPREPLY=($(belay completions bash --for -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _belay belay`,
  zsh: `_belay() { compadd -- $(belay completions zsh --for -- "\${(@)words[2,CURRENT]}") || _files; }
compdef _belay belay`,
  fish: `function _belay
  set -l word (commandline -ct)
  set -l found (belay completions fish --for -- (commandline -opc)[2..] "$word")
  if set -q found[1]; string join -- \\n $found; else; __fish_complete_path "$word"; end
end
complete -c belay -f -a '(_belay)'`,
};

export default function define(command: Command): void {
  command
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addOption(new Option("--for").hideHelp())
    .allowExcessArguments()
    .action(async (shell: string, options) => {
      if (options.for) await complete(command.args.slice(1), command.parent as Command);
      else console.log(SCRIPTS[shell]);
    });
  examples(command, "completions fish | source", "completions bash > ~/.local/share/bash-completion/completions/belay");
}

/** Prints what the last of `words` may become. */
async function complete(words: string[], program: Command): Promise<void> {
  const typed = words.at(-1) ?? "";
  const command = words
    .slice(0, -1)
    .reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program);
  const candidates = await candidatesFor(command, words.at(-2), typed);
  for (const word of candidates) if (word.startsWith(typed)) console.log(word);
}

async function candidatesFor(command: Command, previous: string | undefined, typed: string): Promise<string[]> {
  const help = command.createHelp();
  const option = command.options.find(
    ({ long, short, required }) => required && [long, short].includes(previous ?? ""),
  );
  if (option?.long === "--host") return (await import("../hosts/index.ts")).drivers.map(({ name }) => name);
  if (option) return option.argChoices ?? [];
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  return [
    ...help.visibleCommands(command).map((child) => child.name()),
    ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
  ];
}
