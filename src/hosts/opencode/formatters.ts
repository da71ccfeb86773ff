export interface Formatter {
  /** `$FILE` stands for the file. */
  command: string[];
  extensions: string[];
  environment?: Record<string, string>;
  /** It applies only where one of these files, in the project, holds the text beside its name. */
  signs?: Record<string, string>;
}

const SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts";
const WEB = `${SCRIPTS} .html .htm .css .scss .sass .less .vue .svelte .json .jsonc .yaml .yml .toml .xml .md .mdx .graphql .gql`;
const RUBY = ".rb .rake .gemspec .ru";

const formatter = (command: string, extensions: string, signs?: Record<string, string>): Formatter => ({
  command: [...command.split(" "), "$FILE"],
  extensions: extensions.split(" "),
  signs,
});

/** The formatters that OpenCode knows by name. It lets a plugin neither run them nor ask for their commands. */
export const BUILT_IN: Record<string, Formatter> = {
  gofmt: formatter("gofmt -w", ".go"),
  mix: formatter("mix format", ".ex .exs .eex .heex .leex .neex .sface"),
  prettier: formatter("prettier --write", WEB, { "package.json": '"prettier"' }),
  oxfmt: formatter("oxfmt", SCRIPTS, { "package.json": '"oxfmt"' }),
  biome: formatter("biome format --write", WEB, { "biome.json": "", "biome.jsonc": "" }),
  zig: formatter("zig fmt", ".zig .zon"),
  "clang-format": formatter("clang-format -i", ".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .h++ .ino .C .H", {
    ".clang-format": "",
  }),
  ktlint: formatter("ktlint -F", ".kt .kts"),
  ruff: formatter("ruff format", ".py .pyi", {
    "ruff.toml": "",
    ".ruff.toml": "",
    "pyproject.toml": "ruff",
    "requirements.txt": "ruff",
    Pipfile: "ruff",
  }),
  air: formatter("air format", ".R"),
  uv: formatter("uv format --", ".py .pyi"),
  rubocop: formatter("rubocop --autocorrect", RUBY),
  standardrb: formatter("standardrb --fix", RUBY),
  htmlbeautifier: formatter("htmlbeautifier", ".erb"),
  dart: formatter("dart format", ".dart"),
  ocamlformat: formatter("ocamlformat -i", ".ml .mli", { ".ocamlformat": "" }),
  terraform: formatter("terraform fmt", ".tf .tfvars"),
  latexindent: formatter("latexindent -w -s", ".tex"),
  gleam: formatter("gleam format", ".gleam"),
  shfmt: formatter("shfmt -w", ".sh .bash"),
  nixfmt: formatter("nixfmt", ".nix"),
  rustfmt: formatter("rustfmt", ".rs"),
  pint: formatter("./vendor/bin/pint", ".php", { "composer.json": '"laravel/pint"' }),
  ormolu: formatter("ormolu -i", ".hs"),
  cljfmt: formatter("cljfmt fix --quiet", ".clj .cljs .cljc .edn"),
  dfmt: formatter("dfmt -i", ".d"),
};
