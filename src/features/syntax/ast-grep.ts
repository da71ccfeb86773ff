import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { packageRoot } from "../../core/system/paths.ts";

const MAX_OUTPUT = 256 * 2 ** 20;

export interface Run {
  cwd?: string;
  input?: string;
  signal?: AbortSignal;
}

/** Hosts install without scripts, which leaves the package's own command a slow shim. */
function program(): string {
  const path = createRequire(import.meta.url)("@ast-grep/cli/postinstall.js").resolveBinaryPath();
  if (!path) throw new Error(`ast-grep is not installed for ${process.platform} ${process.arch}.`);
  return path;
}

/** Runs ast-grep and yields each JSON object that it prints. Leaving the loop ends the program. */
export async function* astGrep<Item>(command: string, args: string[], run: Run): AsyncGenerator<Item> {
  // Any config keeps a repository's sgconfig.yml out of it. Belay's own would hide headers from a search in C.
  const config = args.includes("--lang=c") ? devNull : join(packageRoot(), "dist", "ast-grep.yml");
  const child = spawn(program(), [command, `--config=${config}`, "--json=stream", ...args], run);
  const ended = Promise.all([text(child.stderr), once(child, "close")]);
  ended.catch(() => {});
  child.stdin.on("error", () => {}).end(run.input);
  try {
    let printed = 0;
    for await (const line of createInterface({ input: child.stdout })) {
      printed += line.length;
      // Each match comes with its whole lines, which in minified code is the whole file.
      if (printed > MAX_OUTPUT) throw new Error("The matches are too many or too large. Leave out generated code.");
      yield JSON.parse(line);
    }
    const [complaint, [code]] = await ended;
    // Exit code 1 means no match. A pattern that does not parse is only warned about.
    const failed = (code !== 0 && code !== 1) || (!printed && /Pattern contains an ERROR|^ERROR: /m.test(complaint));
    if (failed)
      throw new Error(`ast-grep: ${complaint.replace(/^(Help|See also|✖).*\n|╰▻ /gm, "").replace(/\n+/g, " ")}`);
  } finally {
    child.kill();
  }
}
