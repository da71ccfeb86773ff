// Node 20 cannot run TypeScript, so the evaluation is bundled first.
import { fileURLToPath } from "node:url";
import { writeFileSync } from "atomically";
import { build } from "esbuild";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const { outputFiles } = await build({
  entryPoints: [inRepository("eval/main.ts")],
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  loader: { ".md": "text", ".sh": "text" },
  write: false,
});
// Another evaluation may be starting from the same file.
writeFileSync(inRepository("eval/dist/main.js"), outputFiles[0].text);
await import("../eval/dist/main.js");
