import { cpSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { packageRoot, stateFolder } from "../core/system/paths.ts";

/** The folder that npx, bunx, `pnpm dlx` or `yarn dlx` unpacks a package into, and may delete at any time. */
const RUNNER_FOLDER = /^.*?[\\/](?:_npx[\\/]|bunx-|dlx[\\/-]).*?(?=[\\/]node_modules[\\/])/;

export const copyFolder = (): string => join(stateFolder(), "package");

export const isTemporary = (path: string): boolean => RUNNER_FOLDER.test(path);

/** Where a host's config may point: at this copy of Belay, or where `keepCopy` puts a temporary one. */
export function lastingRoot(): string {
  const runner = RUNNER_FOLDER.exec(packageRoot())?.[0];
  return runner ? join(copyFolder(), relative(runner, packageRoot())) : packageRoot();
}

/** Copies a runner's folder, with Belay's dependencies in it, in place of any earlier copy. */
export function keepCopy(): void {
  const runner = RUNNER_FOLDER.exec(packageRoot())?.[0];
  if (!runner) return;
  mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
  const fresh = `${copyFolder()}.new`;
  rmSync(fresh, { recursive: true, force: true });
  cpSync(runner, fresh, { recursive: true, verbatimSymlinks: true });
  rmSync(copyFolder(), { recursive: true, force: true });
  renameSync(fresh, copyFolder());
}
