import type { Hooks, ToolDefinition } from "@opencode-ai/plugin";
import type { Belay } from "../../../core/belay.ts";
import { asksFor, slashed } from "../../../core/permissions.ts";
import { inputSchemaOf } from "../../../core/tools/run.ts";
import type { PermissionRequest, Tool } from "../../../core/tools/tool.ts";
import { fileDiff, toolCall } from "../tool-calls.ts";

export function toolHooks(belay: Belay, worktree: string): Hooks {
  const dialect = { shellAction: "bash", resource: (path: string) => slashed(worktree, path) };

  const definitionOf = (tool: Tool): ToolDefinition => ({
    description: tool.description,
    // The real schema is set in `tool.definition`, since this form cannot mark a key as optional.
    args: {},
    async execute(args, context) {
      const permit = async (request: PermissionRequest): Promise<void> => {
        for (const { action, resources, always, metadata } of await asksFor(request, belay, dialect)) {
          await context.ask({ permission: action, patterns: resources, always, metadata });
        }
      };
      const session = belay.session(context.sessionID);
      const { callID: callId, abort: signal } = context as typeof context & { callID: string };
      const { output, diffs, child } = await belay.calls.run(tool, args, { session, callId, signal, permit });
      const diff = diffs?.map(({ diff }) => diff).join("\n");
      const [filediff] = diffs?.map(({ path, diff }) => fileDiff(path, diff)) ?? [];
      const title = filediff && dialect.resource(filediff.file);
      return { output, title, metadata: { diff, filediff, sessionId: child } };
    },
  });

  return {
    tool: Object.fromEntries(belay.kit.tools.map((tool) => [tool.name, definitionOf(tool)])),

    async "tool.definition"({ toolID }, output) {
      const tool = belay.kit.tools.find(({ name }) => name === toolID);
      if (tool) Object.assign(output, { jsonSchema: inputSchemaOf(tool) });
      output.description = belay.kit.toolDescription(toolID, output.description);
    },

    async "shell.env"({ sessionID }, { env }) {
      // Without a session, this is the user's own terminal.
      if (sessionID) Object.assign(env, belay.kit.shellEnv);
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      await belay.calls.before(belay.session(sessionID), toolCall(belay.directory, callID, tool, args));
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const after = (output: string): Promise<string> =>
        belay.calls.after(belay.session(sessionID), toolCall(belay.directory, callID, tool, args), output);
      // An MCP tool's result has `content` in place of `output`.
      const { content } = result as { content?: { type: string; text?: string }[] };
      const mcpText = content?.findLast(({ type }) => type === "text");
      if (mcpText) mcpText.text = await after(mcpText.text ?? "");
      else result.output = await after(result.output ?? "");
    },
  };
}
