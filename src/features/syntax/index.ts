export { blockEnd } from "./block.ts";
export { findInFiles, findInText, type Query, type SyntaxNode } from "./find.ts";
export { commentKinds, LANGUAGES, type Language, languageOf } from "./languages.ts";
export { INSTALLED_FOLDERS, isInstalled, sourceFiles } from "./source-files.ts";
export { type Definition, definitionsInText, isNamed, symbolExtensions, symbolsInFiles } from "./symbols.ts";
