import { extname } from "node:path";

/** What there is to know of one of ast-grep's grammars. Each list is separated by spaces. */
interface Traits {
  /** As ast-grep assigns them under `ast-grep.yml`. */
  extensions: string;
  /** The kinds of its comments, if not `comment`. */
  comments?: string;
  /** Nodes that hold a run of statements, and so start where the first of these does. The root comes first. */
  runs?: string;
  /** The node that stands beside what it annotates, not inside it. */
  annotation?: string;
}

// biome-ignore format: a table
const TRAITS = {
  bash: { extensions: "sh bash zsh ksh bats", runs: "program" },
  c: { extensions: "c", runs: "translation_unit" },
  cpp: { extensions: "cc cpp cxx c++ h hh hpp cu ino", runs: "translation_unit" },
  csharp: { extensions: "cs", runs: "compilation_unit" },
  css: { extensions: "css scss", runs: "stylesheet" },
  dart: { extensions: "dart" },
  elixir: { extensions: "ex exs" },
  go: { extensions: "go", runs: "source_file statement_list" },
  haskell: { extensions: "hs" },
  hcl: { extensions: "hcl tf tfvars" },
  html: { extensions: "html htm xhtml" },
  java: { extensions: "java", comments: "line_comment block_comment", runs: "program" },
  javascript: { extensions: "js jsx mjs cjs", runs: "program" },
  json: { extensions: "json", runs: "document" },
  kotlin: { extensions: "kt kts", comments: "line_comment multiline_comment", runs: "source_file statements import_list" },
  lua: { extensions: "lua", runs: "chunk block" },
  nix: { extensions: "nix" },
  php: { extensions: "php", runs: "program" },
  python: { extensions: "py pyi", runs: "module block" },
  ruby: { extensions: "rb gemspec", runs: "program body_statement then do block_body" },
  rust: { extensions: "rs", comments: "line_comment block_comment", runs: "source_file", annotation: "attribute_item" },
  scala: { extensions: "scala sc sbt", comments: "comment block_comment" },
  solidity: { extensions: "sol" },
  swift: { extensions: "swift", comments: "comment multiline_comment", runs: "source_file statements" },
  tsx: { extensions: "tsx", runs: "program", annotation: "decorator" },
  typescript: { extensions: "ts mts cts", runs: "program", annotation: "decorator" },
  yaml: { extensions: "yaml yml" },
  zig: { extensions: "zig" },
} satisfies Record<string, Traits>;

export type Language = keyof typeof TRAITS;
export const LANGUAGES = Object.keys(TRAITS) as Language[];

export const traitsOf = (language: Language): Traits => TRAITS[language];

export const commentKinds = (language: Language): string[] => (traitsOf(language).comments ?? "comment").split(" ");

export const extensionsOf = (language: Language): string[] =>
  TRAITS[language].extensions.split(" ").map((name) => `.${name}`);

const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => extensionsOf(language).map((name) => [name, language])));

export const languageOf = (file: string): Language | undefined => BY_EXTENSION.get(extname(file).toLowerCase());
