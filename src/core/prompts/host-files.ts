/** The prompt files that a host loads by itself, which Belay must not send again. */
export interface HostFiles {
  /**
   * Kinds of place, in the project and the user's folder alike: `.claude/rules`, `.claude/skills`, `.claude/commands`,
   * `.claude/agents`, `.claude/settings.json` for hooks, `.claude/plugins`, `.agents/skills` and so on. `built-in`
   * stands for Belay's own skills.
   */
  places: string[];
  /** From the working directory and each folder above it, the host sends the first of these files that exists. */
  instructions: string[];
  /** It does the same for a folder beneath the working directory, when its read tool opens a file in there. */
  instructionsOnRead: boolean;
  /** It also sends the files that these name with `@path`. */
  imports?: boolean;
  /** The other files that it sends with every request, as absolute paths or globs. */
  standing?(directory: string): string[];
}

/** A skill that the host found. It has a file, or else a body. */
export interface HostSkill {
  name: string;
  description?: string;
  file?: string;
  body?: string;
}
