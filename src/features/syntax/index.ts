export { findInFiles, findInText, type SyntaxNode } from "./find.ts";
export { commentKinds, LANGUAGES, type Language, languageOf } from "./languages.ts";
