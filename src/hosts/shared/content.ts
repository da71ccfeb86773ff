const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$/gm;

/** The paths in the text of an `apply_patch` call. */
export const patchedFiles = (patch: string): string[] =>
  [...patch.matchAll(PATCHED_FILE)].flatMap((match) => match[1] ?? []);

/** The text in a message or a result, which a host gives whole or among parts of other types. */
export const textOf = (content: string | readonly { type: string; text?: string }[] = ""): string =>
  typeof content === "string" ? content : content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
