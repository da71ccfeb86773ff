import * as z from "zod";
import type { Json } from "../../core/config/jsonc.ts";
import { section } from "../../core/config/schema.ts";

export const serverSettings = z.strictObject({
  command: z.array(z.string()).min(1).optional().describe("The program and its arguments. It must speak over stdio."),
  extensions: z.array(z.string().min(1)).optional().describe('The endings of its files, such as ".ts".'),
  root_markers: z.array(z.string()).optional().describe("Files that mark a workspace root."),
  priority: z.number().optional().describe("Of several servers for a file, the highest wins. Built-in ones have 0."),
  env: z.record(z.string(), z.string()).optional().describe("Variables to set for it."),
  initialization: z.record(z.string(), z.unknown()).optional().describe("Its initialization options and settings."),
  disabled: z.boolean().optional().describe("Never start it."),
});

export const lspSettings = {
  lsp: z
    .record(z.string(), serverSettings)
    .default({})
    .describe("Language servers by id: changes to built-in ones, and new ones."),
  language_servers: section({
    edit_wait_seconds: z
      .number()
      .min(0)
      .max(25)
      .default(3)
      .describe("How long an edit waits for its diagnostics. Later ones come with the next tool result."),
    timeout_seconds: z
      .number()
      .positive()
      .max(3600)
      .default(60)
      .describe("A server that leaves a request unanswered for this long is restarted."),
    idle_seconds: z.number().positive().default(300).describe("A server that is unused for this long is stopped."),
  }),
};

/** The incumbent serves a feature's tools from an MCP server of the same name, so `disabled_mcps` switches it off. */
export const disabledAsMcp =
  (name: string) =>
  (settings: Json): void => {
    if (Array.isArray(settings.disabled_mcps) && settings.disabled_mcps.includes(name))
      settings.disabled_features = [settings.disabled_features ?? [], name].flat();
  };
