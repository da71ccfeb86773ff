import type { Belay } from "../../../core/belay.ts";
import { isObject } from "../../../core/config/jsonc.ts";
import { asksFor, slashed } from "../../../core/permissions.ts";
import { contains, expandHome } from "../../../core/system/paths.ts";
import { acceptedSchemaOf } from "../../../core/tools/run.ts";
import type { PermissionRequest } from "../../../core/tools/tool.ts";
import { textOf } from "../../shared/content.ts";
import { fileDiff, toolCall } from "../tool-calls.ts";
import type { Context } from "./host.ts";

/** OpenCode 2's file tools take `~/` for the home folder, and Belay must mean the same file. */
function withHome(tool: string, input: unknown): unknown {
  if (!["read", "write", "edit"].includes(tool) || !isObject(input) || typeof input.path !== "string") return input;
  return { ...input, path: expandHome(input.path) };
}

export async function hookTools(belay: Belay, context: Context): Promise<void> {
  const resource = (path: string): string => (contains(belay.root, path) ? slashed(belay.directory, path) : path);
  const dialect = { shellAction: "shell", resource };
  const filesOf = (diffs: { path: string; diff: string }[]): { files: object[] } => ({
    files: diffs.map(({ path, diff }) => ({ ...fileDiff(resource(path), diff), status: "modified" })),
  });

  await context.tool.transform((editor) => {
    for (const name of belay.kit.disabledTools) editor.remove(name);
    if (belay.kit.tools.some(({ name }) => name === "task")) editor.remove("subagent");
    for (const tool of belay.kit.tools) {
      editor.add({
        name: tool.name,
        description: tool.description,
        input: acceptedSchemaOf(tool),
        options: { codemode: false, ...(tool.name === "task" && { permission: "subagent" }) },
        async execute(args, { sessionID, agent, messageID, id, signal }) {
          const source = { type: "tool", messageID, id } as const;
          const permit = async (request: PermissionRequest): Promise<void> => {
            for (const { action, resources, always, metadata } of await asksFor(request, belay, dialect)) {
              await context.permission.assert({
                sessionID,
                agent,
                action: action === "task" ? "subagent" : action,
                resources,
                save: always,
                metadata: action === "edit" && request.kind === "edit" ? filesOf([request]) : metadata,
                source,
              });
            }
          };
          const session = belay.session(sessionID);
          const { output, diffs } = await belay.calls.run(tool, args, { session, callId: id, signal, permit });
          return { content: output, ...(diffs && { metadata: filesOf(diffs) }) };
        },
      });
    }
  });

  await context.shell.hook("create.before", ({ env }) => void Object.assign(env, belay.kit.shellEnv));

  await context.tool.hook("execute.before", (event) => {
    const { sessionID, id, tool, input } = event;
    // The host validates the arguments next.
    event.input = withHome(tool, belay.kit.tools.find(({ name }) => name === tool)?.mend?.(input) ?? input);
    return belay.calls.before(belay.session(sessionID), toolCall(belay.directory, id, tool, event.input));
  });

  await context.tool.hook("execute.after", async (event) => {
    if (event.status !== "completed") return belay.calls.failed(belay.session(event.sessionID), event.id);
    const { content = [] } = event.result;
    const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
    const before = textOf(parts);
    const call = toolCall(belay.directory, event.id, event.tool, event.input);
    const text = await belay.calls.after(belay.session(event.sessionID), call, before);
    if (text === before) return;
    event.result = {
      ...event.result,
      content: [{ type: "text", text }, ...parts.filter(({ type }) => type !== "text")],
    };
  });
}
