import type { SyntaxNode, Word, WordPart } from "unbash";
import { shellNodes } from "../../core/system/shell-syntax.ts";

/** Programs that have no way to write a file or start another program, whatever their arguments. */
const HARMLESS = new Set(
  `basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep grep head id jq ls md5sum nl od paste pwd
   readlink realpath rev seq sha1sum sha256sum stat strings tac tail tr true type uname wc which whoami`.split(/\s+/),
);

/** The structure that a line may have. Anything else, such as a function or an assignment, could change what a name runs. */
const PLAIN_NODES = new Set(
  `Script Statement Command Pipeline AndOr Subshell BraceGroup CompoundList Redirect Word Literal SingleQuoted DoubleQuoted
   FileDescriptor Glob BraceExpansion SimpleExpansion CommandExpansion`.split(/\s+/),
);

const GIT_READERS = new Set(
  `blame cat-file check-ignore cherry count-objects describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base
   name-rev range-diff rev-list rev-parse shortlog show show-ref status`.split(/\s+/),
);

/** Git commands that write too, with the whole of their forms that only list. */
const GIT_LISTERS: Record<string, RegExp> = {
  branch: /^(?:(?:-[arv]+|--all|--list|--show-current|--(?:contains|merged|no-merged) \w\S*)(?: |$))*$/,
  tag: /^(?:(?:-l|--list|--contains)(?: [^-\s]\S*)?)?$/,
  remote: /^(?:-v|get-url \w+)?$/,
  stash: /^list$/,
  worktree: /^list$/,
  reflog: /^(?:-\d+)?$/,
  config: /^(?:--get \w\S*|--list|-l)$/,
};

const without =
  (option: RegExp) =>
  (args: string[]): boolean =>
    !args.some((arg) => option.test(arg));

/** Programs that only read with some arguments. Long options may be abbreviated, so prefixes are matched. */
const CONDITIONAL: Record<string, (args: string[]) => boolean> = {
  find: without(/^-(?:exec|ok|delete|fprint|fls)/),
  rg: without(/^--(?:pre|hostname-bin)(?:=|$)/),
  sort: without(/^-[^-]*[oT]|^--(?:o|co|t)/),
  tree: without(/^-[^-]*[oR]/),
  file: without(/^-[^-]*C|^--c/),
  uniq: (args) => args.every((arg) => /^-[a-z]+$/.test(arg)),
  sed: ([flag, script = "", ...files]) => flag === "-n" && /^(?:[\d$,]+p;?)+$/.test(script) && without(/^-/)(files),
  gh: ([topic = "", verb = "", ...args]) =>
    (topic === "search" ||
      (/^(?:issue|pr|repo|release|run)$/.test(topic) && /^(?:view|list|diff|checks)$/.test(verb))) &&
    without(/^-[^-]*w|^--web/)(args),
  git: gitOnlyReads,
};

function gitOnlyReads([command = "", ...args]: string[]): boolean {
  if (command === "--no-pager") return gitOnlyReads(args);
  if (command === "-C") return gitOnlyReads(args.slice(1));
  if (Object.hasOwn(GIT_LISTERS, command)) return GIT_LISTERS[command]?.test(args.join(" ")) ?? false;
  return GIT_READERS.has(command) && without(/^--(?:ou|op|ext-)|^-[^-]*O/)(args);
}

/** The part of a shell line that might change something, or undefined if all of it only reads. */
export async function writingPart(line: string): Promise<string | undefined> {
  const found = (await shellNodes(line)).find(({ node }) => !onlyReads(node));
  return found && (found.text || line);
}

function onlyReads(node: SyntaxNode): boolean {
  if (node.type === "Script") return !node.errors?.length;
  if (node.type === "CommandExpansion") return node.script !== undefined;
  if (node.type === "Redirect") {
    const target = node.target?.value ?? "";
    if (node.operator === "<") return !target.startsWith("/dev/") && isFixed(node.target);
    return target === "/dev/null" || (node.operator === ">&" && /^[12]$/.test(target));
  }
  if (node.type !== "Command") return PLAIN_NODES.has(node.type);
  const name = node.name && isFixed(node.name) ? node.name.value : "";
  if (HARMLESS.has(name)) return true;
  const words = node.args.filter((arg) => arg.type === "Word");
  const check = Object.hasOwn(CONDITIONAL, name) ? CONDITIONAL[name] : undefined;
  return words.every(isFixed) && (check?.(words.map(({ value }) => value)) ?? false);
}

/** The shell cannot turn this word into an option that is not in plain sight. */
function isFixed(word?: Word): boolean {
  const parts = (word?.parts ?? []).flatMap((part): readonly WordPart[] =>
    part.type === "DoubleQuoted" ? part.parts : [part],
  );
  const isPath = /^[\w./]/.test(word?.text ?? "");
  return parts.every(
    ({ type }) =>
      type === "Literal" || type === "SingleQuoted" || (isPath && (type === "Glob" || type === "BraceExpansion")),
  );
}
