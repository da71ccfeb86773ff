import type { SyntaxNode } from "unbash";

export interface ShellLine {
  /** The text of each simple command, those in substitutions too. */
  commands: string[];
  /** Every argument and redirection target, unquoted. */
  operands: string[];
}

/** Takes a shell command line apart. Throws if it does not parse, since nothing can then be said of it. */
export async function parseShell(line: string): Promise<ShellLine> {
  const { parse, forEachChild } = await import("unbash");
  const found: ShellLine = { commands: [], operands: [] };
  const visit = (node: SyntaxNode, outerSource: string): void => {
    const source = (node.type === "Script" && node.source) || outerSource;
    if (node.type === "Script" && node.errors?.[0]) throw new Error(`Bad shell syntax: ${node.errors[0].message}`);
    if (node.type === "Redirect" && node.target) found.operands.push(node.target.value);
    if (node.type === "Command") {
      found.commands.push(source.slice(node.pos, node.end));
      found.operands.push(...node.args.flatMap((arg) => (arg.type === "Word" ? arg.value : [])));
    }
    forEachChild(node, (child) => visit(child, source));
  };
  visit(parse(line), line);
  return found;
}
