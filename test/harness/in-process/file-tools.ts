import { readFileSync } from "node:fs";
import { tempProject } from "./index.ts";

/** A fake host with file tools, in a project of these files. Bytes are Latin-1 text, so that a test can name any. */
export function workbench(features, files = {}, settings = {}) {
  const project = tempProject({ ".belay/belay.jsonc": settings });
  const put = (path, bytes) => project.write({ [path]: Buffer.from(bytes, "latin1") });
  for (const [path, bytes] of Object.entries(files)) put(path, bytes);
  const host = project.open(features, { can: { fileTools: true } });
  const on = (id = "main") => ({ session: host.belay.session(id) });

  return Object.assign(host, {
    path: project.resolve,
    put,
    get: (path) => readFileSync(project.resolve(path), "latin1"),
    read(path, { offset = 1, limit = Infinity, session } = {}) {
      const text = project.read(path).replace(/^\uFEFF/, "");
      const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
      const rows = lines.map((line, index) => `${index + 1}: ${line.replace(/\r?\n/, "")}`);
      const output = () => rows.slice(offset - 1, offset - 1 + limit).join("\n");
      return host.call("read", { path, output }, on(session));
    },
    write: (path, content) => host.call("write", { path, content, output: () => put(path, content) ?? "Wrote." }),
    edit: (path, change, session?) =>
      host.call("edit", { path, ...(Array.isArray(change) ? { edits: change } : change) }, on(session)),
  });
}
