import { readFile, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { Attachment } from "../../core/host.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { modelFor } from "./assignment.ts";
import { report } from "./report.ts";
import type { Supervisor } from "./supervisor.ts";

const LOOKER = "multimodal-looker";
const MAX_FILES = 20;
const MAX_MEGABYTES = 20;
const VIEWABLE = ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"];

function checkSize(name: string, bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`${name} is larger than ${MAX_MEGABYTES} MB.`);
}

async function attachment(name: string, bytes: Buffer): Promise<Attachment> {
  checkSize(name, bytes.length);
  const { filetypemime } = await import("magic-bytes.js");
  const mime = filetypemime(bytes.subarray(0, 100)).find((type) => VIEWABLE.includes(type));
  if (!mime) throw new Error(`${name} is not a PNG, JPEG, GIF, WebP or PDF file. For text, use read.`);
  return { name, mime, url: `data:${mime};base64,${bytes.toString("base64")}` };
}

async function fromFile(path: string, { permit }: ToolContext): Promise<Attachment> {
  await permit({ kind: "read", path });
  const info = await stat(path);
  if (!info.isFile()) throw new Error(`${path} is not a file.`);
  checkSize(path, info.size);
  return attachment(basename(path), await readFile(path));
}

export const lookAtTool = (belay: Belay, supervisor: Supervisor): Tool =>
  defineTool({
    name: "look_at",
    summary: "ask about images or PDFs",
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
      const files: Attachment[] = [];
      for (const path of [file_path, ...file_paths].filter(Boolean)) {
        files.push(await fromFile(resolve(belay.directory, path), context));
      }
      for (const data of [image_data, ...image_data_list].filter(Boolean)) {
        const bytes = Buffer.from(data.replace(/^data:[^,]*,/, ""), "base64");
        files.push(await attachment(`image ${files.length + 1}`, bytes));
      }
      if (!files.length) throw new Error("Give file_path, file_paths, image_data or image_data_list.");

      const description = `Look at ${files.map(({ name }) => name).join(", ")}`;
      const model = await modelFor(belay, session, { agent: LOOKER });
      const { id } = await supervisor.start(session, { description, prompt: goal, agent: LOOKER, model, files });
      return { output: report(await supervisor.attend(id, signal)), child: id };
    },
  });
