import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

const SUPPLIED_BY_HOST = ["solid-js", "@opentui/solid"];

rmSync("dist", { recursive: true, force: true });
// Each entry is built apart, so that a host loads one file at start-up and the rest when it is needed.
const entries = {
  cli: "src/cli/main.ts",
  hooks: "src/hosts/hooks/server.ts",
  "lsp-daemon": "src/features/lsp/daemon/main.ts",
  opencode: "src/hosts/opencode/plugin.ts",
  pi: "src/hosts/pi/extension.ts",
  tui: "src/hosts/opencode/tui/plugin.ts",
};
await Promise.all(
  Object.entries(entries).map(([name, file]) =>
    build({
      entryPoints: { [name]: file },
      outdir: "dist",
      chunkNames: `${name}-chunks/[name]-[hash]`,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20.19",
      // Only packages with native code are installed beside Belay. The rest are bundled.
      external: [...Object.keys(dependencies), ...SUPPLIED_BY_HOST],
      mainFields: ["module", "main"],
      loader: { ".css": "text", ".md": "text", ".sh": "text", ".sql": "text" },
      // The hosts find the imports that they supply by a pattern that needs the space after `from`.
      minifyWhitespace: name !== "tui",
      minifySyntax: true,
      lineLimit: 200,
      // Bundled CommonJS packages call `require`.
      banner: {
        js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url);',
      },
      logLevel: "warning",
    }),
  ),
);
copyFileSync("src/features/syntax/ast-grep.yml", "dist/ast-grep.yml");
writeFileSync("dist/belay.schema.json", execFileSync(process.execPath, ["dist/cli.js", "schema"]));
