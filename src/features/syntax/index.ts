export { blockEnd } from "./block.ts";
export { findInFiles, findInText, type SyntaxNode } from "./find.ts";
export { commentKinds, LANGUAGES, type Language, languageOf } from "./languages.ts";
export { sourceFiles } from "./source-files.ts";
export { type Definition, definitionsInText, symbolExtensions, symbolsInFiles } from "./symbols.ts";
