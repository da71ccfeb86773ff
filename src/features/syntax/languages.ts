import { extname } from "node:path";

/** The grammars in ast-grep, each with its file extensions as ast-grep assigns them under `ast-grep.yml`. */
const EXTENSIONS = {
  bash: "sh bash zsh ksh bats",
  c: "c",
  cpp: "cc cpp cxx c++ h hh hpp cu ino",
  csharp: "cs",
  css: "css scss",
  dart: "dart",
  elixir: "ex exs",
  go: "go",
  haskell: "hs",
  hcl: "hcl tf tfvars",
  html: "html htm xhtml",
  java: "java",
  javascript: "js jsx mjs cjs",
  json: "json",
  kotlin: "kt kts",
  lua: "lua",
  nix: "nix",
  php: "php",
  python: "py pyi",
  ruby: "rb gemspec",
  rust: "rs",
  scala: "scala sc sbt",
  solidity: "sol",
  swift: "swift",
  tsx: "tsx",
  typescript: "ts mts cts",
  yaml: "yaml yml",
  zig: "zig",
};

export type Language = keyof typeof EXTENSIONS;
export const LANGUAGES = Object.keys(EXTENSIONS) as Language[];

export const extensionsOf = (language: Language): string[] => EXTENSIONS[language].split(" ").map((name) => `.${name}`);

const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => extensionsOf(language).map((name) => [name, language])));

export const languageOf = (file: string): Language | undefined => BY_EXTENSION.get(extname(file).toLowerCase());

const COMMENT_KINDS: Partial<Record<Language, string[]>> = {
  java: ["line_comment", "block_comment"],
  kotlin: ["line_comment", "multiline_comment"],
  rust: ["line_comment", "block_comment"],
  scala: ["comment", "block_comment"],
  swift: ["comment", "multiline_comment"],
};

/** What a language's grammar calls its comments. */
export const commentKinds = (language: Language): string[] => COMMENT_KINDS[language] ?? ["comment"];
