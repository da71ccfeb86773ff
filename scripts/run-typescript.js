// Runs a TypeScript file of this repository with the arguments that follow it. Node 20 needs it bundled first.
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFileSync } from "atomically";
import { build } from "esbuild";

const entry = resolve(...process.argv.splice(2, 1));
const bundle = join(dirname(entry), "dist", `${basename(entry, ".ts")}.js`);
const { outputFiles } = await build({
  entryPoints: [entry],
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  loader: { ".css": "text", ".md": "text", ".sh": "text", ".sql": "text" },
  write: false,
});
// Another run may be starting from the same file.
writeFileSync(bundle, outputFiles[0].text);
await import(pathToFileURL(bundle));
