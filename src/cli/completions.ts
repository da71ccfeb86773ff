import type { Command } from "commander";

/** Each script hands the words typed so far to `belay complete`, so none goes out of date. */
const SCRIPTS: Record<string, string> = {
  bash: `_belay() { COMPREPLY=($(belay complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _belay belay`,
  zsh: `#compdef belay
_belay() { compadd -- $(belay complete -- "\${(@)words[2,CURRENT]}") || _files; }
compdef _belay belay`,
  fish: `complete -c belay -a '(set -l word (commandline -ct); belay complete -- (commandline -opc)[2..] "$word")'`,
};

export default async function completions(shell: string): Promise<number> {
  console.log(SCRIPTS[shell]);
  return 0;
}

/** Prints what the last of `words` may become. */
export async function complete(words: string[], program: Command): Promise<void> {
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
