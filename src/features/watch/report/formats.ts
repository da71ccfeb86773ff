export { asHtml } from "./html.ts";
export { asMarkdown } from "./markdown.ts";
export { readReport } from "./report.ts";
export { asLines } from "./text.ts";
