import signatures from "./script-tools.md";

/** An entry of the host's catalog of tools for scripts: a TypeScript signature, then a comment. */
const ENTRY = /^( {2}- tools\.opencode\.)(\w+)(\(.*?> \/\/ [^\n]*)/gms;

const SHORTER = new Map(signatures.split("\n").map((line) => [line.split("(")[0], line]));

/** Puts each of the host's own entries on one line, unless it has a field that the line lacks. */
export const shorterCatalog = (system: string): string =>
  system.replace(ENTRY, (entry, prefix: string, name: string, signature: string) => {
    const line = SHORTER.get(name);
    const fields = [...signature.matchAll(/^ +(\w+)\??:/gm)].map(([, field = ""]) => field);
    return line && fields.every((field) => line.includes(field)) ? prefix + line : entry;
  });
