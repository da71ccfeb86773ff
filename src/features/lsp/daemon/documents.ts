import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import type { Diagnostic } from "vscode-languageserver-protocol";
import type { Connection } from "./connection.ts";

/** Where the protocol's name for a language is not its extension. */
const LANGUAGE_IDS: Record<string, string> = {
  c: "h",
  clojure: "clj cljs cljc edn",
  cpp: "cc cxx c++ hh hpp hxx h++",
  csharp: "cs",
  elixir: "ex exs",
  erlang: "erl hrl",
  fsharp: "fs fsi fsx fsscript",
  haskell: "hs lhs",
  javascript: "js mjs cjs",
  javascriptreact: "jsx",
  julia: "jl",
  kotlin: "kt kts",
  latex: "tex",
  "objective-c": "m",
  "objective-cpp": "mm",
  ocaml: "ml mli",
  python: "py pyi",
  ruby: "rb rake gemspec ru",
  rust: "rs",
  shellscript: "sh bash zsh ksh",
  terraform: "tf",
  typescript: "ts mts cts",
  typescriptreact: "tsx",
  typst: "typ typc",
  yaml: "yml",
};

function languageId(file: string): string {
  const extension = extname(file).slice(1).toLowerCase();
  const named = Object.keys(LANGUAGE_IDS).find((id) => LANGUAGE_IDS[id]?.split(" ").includes(extension));
  return named ?? (extension || "dockerfile");
}

export interface Document {
  file: string;
  uri: string;
  text: string;
  version: number;
  /** Another file has changed since this one was opened, so what was pushed for it may no longer hold. */
  outdated: boolean;
  /** How many of its texts the server has yet to push a report for. */
  unanswered: number;
  /** The latest push since its text was sent. `exact` if the server named this version. */
  pushed?: { diagnostics: Diagnostic[]; at: number; exact: boolean };
}

/** The files that are open in a server, least recently used first. */
export class Documents {
  readonly open = new Map<string, Document>();
  private version = 0;

  constructor(private readonly connection: Connection) {}

  /** Makes `text` the server's idea of the file, and says whether it replaced another. */
  set(file: string, text: string): boolean {
    const known = this.open.get(file);
    if (known?.text === text) return false;
    const uri = pathToFileURL(file).href;
    const textDocument = { uri, version: ++this.version };
    const { outdated = false, unanswered = 0 } = known ?? {};
    this.open.set(file, { file, ...textDocument, text, outdated, unanswered: unanswered + 1 });
    if (known) this.connection.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
    else {
      const opened = { ...textDocument, languageId: languageId(file), text };
      this.connection.notify("textDocument/didOpen", { textDocument: opened });
    }
    return known !== undefined;
  }

  /** Marks an open file as just used, and gives it. */
  use(file: string): Document {
    const document = this.open.get(file);
    if (!document) throw new Error(`${file} does not exist`);
    this.open.delete(file);
    this.open.set(file, document);
    return document;
  }

  close(file: string): void {
    const uri = this.open.get(file)?.uri;
    if (this.open.delete(file)) this.connection.notify("textDocument/didClose", { textDocument: { uri } });
  }
}
