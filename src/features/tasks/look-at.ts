import { resolve } from "node:path";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { Attachment } from "../../core/host.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { modelFor } from "./assignment.ts";
import { report } from "./report.ts";
import type { Supervisor } from "./supervisor.ts";

const LOOKER = "multimodal-looker";
const MAX_FILES = 20;

export const lookAtTool = (belay: Belay, supervisor: Supervisor): Tool =>
  defineTool({
    name: "look_at",
    summary: "ask about an image or PDF {file_path, goal}",
    description: "Has a model that can see look at images or PDFs, and gives its answer to `goal`.",
    input: z.object({
      goal: z.string().min(1).describe("What to find out"),
      file_path: z.string().optional(),
      file_paths: z.array(z.string()).max(MAX_FILES).default([]),
      image_data: z.string().optional().describe("Base64, or a data: URL"),
      image_data_list: z.array(z.string()).max(MAX_FILES).default([]),
    }),
    async execute({ goal, file_path = "", file_paths, image_data = "", image_data_list }, context) {
      const { session, signal } = context;
      if (!(await belay.host.agents()).some(({ name }) => name === LOOKER)) throw new Error(`${LOOKER} is disabled.`);
      const { fromBase64, fromFile } = await import("./attachments.ts");
      const files: Attachment[] = [];
      for (const path of [file_path, ...file_paths].filter(Boolean)) {
        files.push(await fromFile(resolve(belay.directoryOf(session), path), context));
      }
      for (const data of [image_data, ...image_data_list].filter(Boolean)) {
        files.push(fromBase64(`image ${files.length + 1}`, data));
      }
      if (!files.length) throw new Error("Give file_path, file_paths, image_data or image_data_list.");
      await context.permit({ kind: "tool", name: "task", pattern: LOOKER });

      const description = `Look at ${files.map(({ name }) => name).join(", ")}`;
      const model = await modelFor(belay, session, { agent: LOOKER });
      const { id } = await supervisor.start(session, { description, prompt: goal, agent: LOOKER, model, files });
      return { output: report(await supervisor.attend(id, signal)), child: id };
    },
  });
