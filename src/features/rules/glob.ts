import picomatch from "picomatch";

export const excludes = (glob: string): boolean => /^!(?!\()/.test(glob);

/** A glob without a slash matches a name at any depth, and one that names a folder matches all beneath it. */
export class Glob {
  private readonly plain: string;
  /** Text that every match holds. Most paths lack it, so most globs are never compiled. */
  private readonly literal: string;
  private pattern?: RegExp;

  constructor(readonly text: string) {
    this.plain = (excludes(text) ? text.slice(1) : text)
      .replace(/\\{1,2}(?=[\w*.])/g, "/")
      .replace(/\/$/, "")
      .replace(/,\s+/g, ",");
    const runs = this.plain.replace(/[{[(].*/s, "").match(/[\w.-]+(?:\/[\w.-]+)*/g) ?? [];
    this.literal = runs.reduce((a, b) => (b.length > a.length ? b : a), "").replace(/^\.\/?/, "");
  }

  matches(paths: string[]): boolean {
    return paths.some((path) => path.includes(this.literal) && this.compiled().test(path));
  }

  private compiled(): RegExp {
    if (this.pattern) return this.pattern;
    // Folders such as `(admin)` are names, not groups.
    const escaped = this.plain.replace(/(?<![@?+*!\\])\(([^()|]*)\)/g, "\\($1\\)");
    const anchored = escaped.includes("/") ? escaped.replace(/^\.?\//, "") : `**/${escaped}`;
    const globs = /\*[^/]*$/.test(escaped) ? [anchored] : [anchored, `${anchored}/**`];
    this.pattern = new RegExp(globs.map((glob) => picomatch.makeRe(glob || "**", { dot: true }).source).join("|"));
    return this.pattern;
  }
}
