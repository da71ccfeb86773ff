import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../core/system/paths.ts";

/** A program from a folder under `pinned/`, installed at first use. Only a checkout of Belay has these. */
export function pinnedProgram(folderName: string, program: string): string | undefined {
  const folder = join(packageRoot(), "pinned", folderName);
  const file = join(folder, "node_modules", ".bin", program);
  if (!existsSync(folder)) return undefined;
  if (!existsSync(file)) {
    process.stderr.write(`Installing the pinned ${folderName} into ${folder}\n`);
    // `npm ci` refuses a lock file that lacks the build for some other platform.
    execFileSync("npm", ["install", "--no-save", "--prefix", folder, "--ignore-scripts=false", "--loglevel=error"], {
      stdio: ["ignore", 2, 2],
    });
  }
  return file;
}
