import type { SyntaxNode } from "unbash";

export interface ShellLine {
  /** The text of each simple command, those in substitutions too. */
  commands: string[];
  /** Every argument and redirection target, unquoted. */
  operands: string[];
}

/** Each node of a shell command line with its text, outer ones first. */
export async function shellNodes(line: string): Promise<{ node: SyntaxNode; text: string }[]> {
  const { parse, forEachChild } = await import("unbash");
  const nodes: { node: SyntaxNode; text: string }[] = [];
  const visit = (node: SyntaxNode, outerSource: string): void => {
    const source = (node.type === "Script" && node.source) || outerSource;
    nodes.push({ node, text: source.slice(node.pos, node.end) });
    forEachChild(node, (child) => visit(child, source));
  };
  visit(parse(line), line);
  return nodes;
}

/** Takes a shell command line apart. Throws if it does not parse, since nothing can then be said of it. */
export async function parseShell(line: string): Promise<ShellLine> {
  const found: ShellLine = { commands: [], operands: [] };
  for (const { node, text } of await shellNodes(line)) {
    if (node.type === "Script" && node.errors?.[0]) throw new Error(`Bad shell syntax: ${node.errors[0].message}`);
    if (node.type === "Redirect" && node.target) found.operands.push(node.target.value);
    if (node.type === "Command") {
      found.commands.push(text);
      found.operands.push(...node.args.flatMap((arg) => (arg.type === "Word" ? arg.value : [])));
    }
  }
  return found;
}

/** Quotes a word for a shell. */
export const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;
