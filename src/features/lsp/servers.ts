import { basename } from "node:path";
import { speaksLsp, virtualEnvironment } from "./quirks.ts";

export interface Server {
  id: string;
  command: string[];
  /** The endings of its files' names, in lower case. */
  extensions: string[];
  /** Files that mark a workspace root, the weightiest first. */
  markers: string[];
  install?: string;
  /** It builds, or loads plugins or settings that are programs, from the project. */
  runsProjectCode?: boolean;
  /** Files of the project that it runs if they exist. */
  loads?: string[];
  /** It serves only projects that have one of its markers. */
  needsMarker?: boolean;
  /** It adds diagnostics to those of the language's main server. */
  linter?: boolean;
  priority?: number;
  env?: Record<string, string>;
  initialization?: Record<string, unknown>;
  /** Settings that depend on the workspace. */
  settingsFor?(root: string): Record<string, unknown>;
  /** Whether this copy of the program can serve. */
  accepts?(program: string): boolean;
}

export const handles = ({ extensions }: { extensions: string[] }, file: string): boolean =>
  extensions.some((ending) => `.${basename(file).toLowerCase()}`.endsWith(ending));

const words = (text: string): string[] => text.split(" ").filter(Boolean);

function server(
  id: string,
  command: string,
  extensions: string,
  markers: string,
  install: string,
  ...more: Partial<Server>[]
): Server {
  const endings = words(extensions).map((extension) => `.${extension}`);
  return Object.assign({ id, command: words(command), extensions: endings, markers: words(markers), install }, ...more);
}

const JS = "ts tsx js jsx mjs cjs mts cts";
const JS_ROOT = "package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb";
const PY_ROOT = "pyrightconfig.json pyproject.toml setup.py setup.cfg";
const JVM_ROOT = "settings.gradle settings.gradle.kts pom.xml";
const ESLINT_ROOT = "eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts .eslintrc.js .eslintrc.json";
const TS_ROOT = `${JS_ROOT} tsconfig.json jsconfig.json`;

const RUNS = { runsProjectCode: true };
const LINTER = { linter: true, needsMarker: true };
/** Left alone, the TypeScript servers download type packages. */
const NO_DOWNLOADS = {
  disableAutomaticTypingAcquisition: true,
  "js/ts": { tsserver: { automaticTypeAcquisition: { enabled: false } } },
  typescript: { disableAutomaticTypeAcquisition: true },
};

/** The built-in servers. For a file, the first that is installed serves. */
// biome-ignore format: a table
export const SERVERS: Server[] = [
  server("deno", "deno lsp", "ts tsx js jsx mjs", "deno.json deno.jsonc", "See deno.com", RUNS, { needsMarker: true, initialization: { enable: true } }),
  server("tsc", "tsc --lsp --stdio", JS, TS_ROOT, "npm install -g typescript@7", { initialization: NO_DOWNLOADS, accepts: speaksLsp }),
  server("typescript", "typescript-language-server --stdio", JS, TS_ROOT, "npm install -g typescript-language-server typescript@6", {
    loads: ["node_modules", ".vscode/pnpify", ".yarn/sdks"].map((folder) => `${folder}/typescript/lib/tsserver.js`),
    // The syntax server answers while the project loads, from one file alone.
    initialization: { ...NO_DOWNLOADS, tsserver: { useSyntaxServer: "never" } },
  }),
  server("vue", "vue-language-server --stdio", "vue", JS_ROOT, "npm install -g @vue/language-server", RUNS),
  server("svelte", "svelteserver --stdio", "svelte", JS_ROOT, "npm install -g svelte-language-server", RUNS),
  server("astro", "astro-ls --stdio", "astro", JS_ROOT, "npm install -g @astrojs/language-server", RUNS),
  server("eslint", "vscode-eslint-language-server --stdio", `${JS} vue`, ESLINT_ROOT, "npm install -g vscode-langservers-extracted", RUNS, LINTER, {
    initialization: { validate: "on", nodePath: null, experimental: {}, problems: {}, rulesCustomizations: [] },
  }),
  server("oxlint", "oxlint --lsp", `${JS} vue astro svelte`, ".oxlintrc.json", "npm install -g oxlint", RUNS, LINTER),
  server("biome", "biome lsp-proxy --stdio", `${JS} json jsonc css graphql gql`, "biome.json biome.jsonc", "npm install -g @biomejs/biome", LINTER),
  server("basedpyright", "basedpyright-langserver --stdio", "py pyi", PY_ROOT, "pip install basedpyright", { loads: [".venv/bin/python"] }),
  server("pyright", "pyright-langserver --stdio", "py pyi", PY_ROOT, "npm install -g pyright", { settingsFor: virtualEnvironment }),
  server("ty", "ty server", "py pyi", `ty.toml ${PY_ROOT}`, "pip install ty"),
  server("ruff", "ruff server", "py pyi", "ruff.toml .ruff.toml pyproject.toml", "pip install ruff", LINTER),
  server("gopls", "gopls", "go", "go.work go.mod", "go install golang.org/x/tools/gopls@latest", { env: { GOPROXY: "off" }, initialization: { pullDiagnostics: true } }),
  server("rust", "rust-analyzer", "rs", "Cargo.lock Cargo.toml", "rustup component add rust-analyzer", RUNS, { initialization: { checkOnSave: false } }),
  // clangd would keep its background index in the repository.
  server("clangd", "clangd --background-index=false --use-dirty-headers --limit-references=0 --log=error", "c cpp cc cxx c++ h hpp hh hxx h++", "compile_commands.json compile_flags.txt .clangd", "Install clangd 14 or later with the system's package manager"),
  server("jdtls", "jdtls", "java", JVM_ROOT, "See github.com/eclipse-jdtls/eclipse.jdt.ls", RUNS),
  server("kotlin-ls", "kotlin-lsp --stdio", "kt kts", JVM_ROOT, "See github.com/Kotlin/kotlin-lsp", RUNS),
  server("csharp", "csharp-ls", "cs", "global.json", "dotnet tool install -g csharp-ls", RUNS),
  server("razor", "roslyn-language-server --stdio", "razor cshtml", "global.json", "dotnet tool install -g roslyn-language-server --prerelease", RUNS),
  server("fsharp", "fsautocomplete", "fs fsi fsx fsscript", "global.json", "dotnet tool install -g fsautocomplete", RUNS),
  server("sourcekit-lsp", "sourcekit-lsp", "swift m mm", "Package.swift", "Comes with Swift and Xcode", RUNS),
  server("ruby-lsp", "ruby-lsp", "rb rake gemspec ru", "Gemfile", "gem install ruby-lsp", RUNS),
  server("rubocop", "rubocop --lsp", "rb rake gemspec ru", ".rubocop.yml", "gem install rubocop", RUNS, LINTER),
  server("php", "intelephense --stdio", "php", "composer.json", "npm install -g intelephense", { initialization: { intelephense: { telemetry: { enabled: false } } } }),
  server("elixir-ls", "elixir-ls", "ex exs", "mix.exs", "See github.com/elixir-lsp/elixir-ls", RUNS),
  server("gleam", "gleam lsp", "gleam", "gleam.toml", "See gleam.run", RUNS),
  server("zls", "zls", "zig zon", "build.zig", "See zigtools.org/zls", RUNS),
  server("dart", "dart language-server --lsp", "dart", "pubspec.yaml", "Comes with the Dart SDK", RUNS),
  server("lua-ls", "lua-language-server", "lua", ".luarc.json .luarc.jsonc", "See luals.github.io", RUNS),
  server("haskell-language-server", "haskell-language-server-wrapper --lsp", "hs lhs", "hie.yaml stack.yaml cabal.project", "ghcup install hls", RUNS),
  server("ocaml-lsp", "ocamllsp", "ml mli", "dune-project", "opam install ocaml-lsp-server", RUNS),
  server("clojure-lsp", "clojure-lsp listen", "clj cljs cljc edn", "deps.edn project.clj", "See clojure-lsp.io", RUNS),
  server("julials", "julia", "jl", "Project.toml", "julia -e 'import Pkg; Pkg.add(\"LanguageServer\")'", RUNS, { command: ["julia", "--startup-file=no", "--history-file=no", "-e", "using LanguageServer; runserver()"] }),
  server("nixd", "nixd", "nix", "flake.nix", "nix profile install nixpkgs#nixd", RUNS),
  server("bash", "bash-language-server start", "sh bash zsh ksh", "", "npm install -g bash-language-server"),
  server("yaml-ls", "yaml-language-server --stdio", "yaml yml", "", "npm install -g yaml-language-server", { initialization: { yaml: { schemaStore: { enable: false } } } }),
  server("terraform", "terraform-ls serve", "tf tfvars", ".terraform.lock.hcl", "See github.com/hashicorp/terraform-ls", RUNS),
  server("dockerfile", "docker-langserver --stdio", "dockerfile", "", "npm install -g dockerfile-language-server-nodejs"),
  server("prisma", "prisma-language-server --stdio", "prisma", JS_ROOT, "npm install -g @prisma/language-server", RUNS),
  server("texlab", "texlab", "tex bib", ".latexmkrc", "cargo install texlab", RUNS),
  server("tinymist", "tinymist", "typ typc", "typst.toml", "See github.com/Myriad-Dreamin/tinymist", RUNS),
];

/** Other names under which the incumbent knows a server. */
export const ALIASES: Record<string, string> = { "bash-ls": "bash", "terraform-ls": "terraform" };
