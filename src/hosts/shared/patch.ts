const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$/gm;

/** The paths in the text of an `apply_patch` call. */
export const patchedFiles = (patch: string): string[] =>
  [...patch.matchAll(PATCHED_FILE)].flatMap((match) => match[1] ?? []);
