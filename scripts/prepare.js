import { execSync } from "node:child_process";
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const install = (cwd, flag) =>
  execSync(`npm ci --global=false --location=project --prefix . --ignore-scripts ${flag}`, { cwd, stdio: "inherit" });

// For `npm install --global <git URL>`, npm means to install this clone's build tools, but inherits --global. So it
// installs none, and replaces the package's folder and dependencies with a link to the clone, which it then deletes.
const { npm_config_global, npm_config_global_prefix = "", _PACOTE_NO_PREPARE_ } = process.env;
if (npm_config_global && _PACOTE_NO_PREPARE_) {
  const modules = join(npm_config_global_prefix, process.platform === "win32" ? "" : "lib", "node_modules");
  const target = join(modules, "belay-harness");
  if (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) {
    rmSync(target);
    for (const file of ["package.json", "package-lock.json"]) cpSync(file, join(target, file));
    install(target, "--omit=dev --include=prod");
  }
}
if (!existsSync("node_modules/esbuild")) install(".", "--include=dev");

// npm keeps no record of where a global package came from, and `belay update` needs one: without commit or password.
// This script runs twice for a git URL, and only the first run is told the URL.
const SOURCE = "dist/source.txt";
const source = _PACOTE_NO_PREPARE_?.split("\n").at(-1) ?? (existsSync(SOURCE) && readFileSync(SOURCE, "utf8"));
await import("./build.js");
if (source) writeFileSync(SOURCE, source.replace(/#.*/, "").replace(/(https?:\/\/)[^/]*@/, "$1"));
