import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../core/system/files.ts";

/** `tsc` is a language server from version 7. pnpm puts a script, not a link, into `.bin`. */
export function speaksLsp(program: string): boolean {
  const manifest =
    readText(join(realpathSync(program), "../../package.json")) ??
    readText(join(program, "../../typescript/package.json"));
  return Number(/"version":\s*"(\d+)/.exec(manifest ?? "")?.[1]) >= 7;
}

/** Shows pyright the packages of the project's virtual environment, without running that environment's Python. */
export function virtualEnvironment(root: string): Record<string, unknown> {
  const extraPaths = [".venv", "venv"]
    .map((name) => join(root, name, "lib"))
    .filter((lib) => existsSync(lib))
    .flatMap((lib) => readdirSync(lib).map((python) => join(lib, python, "site-packages")));
  return { python: { analysis: { extraPaths, autoSearchPaths: true } } };
}
