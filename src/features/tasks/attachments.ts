import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { filetypemime } from "magic-bytes.js";
import type { Attachment } from "../../core/host.ts";
import type { ToolContext } from "../../core/tools/tool.ts";

const MAX_MEGABYTES = 20;
const VIEWABLE = ["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"];

function checkSize(name: string, bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20) throw new Error(`${name} is larger than ${MAX_MEGABYTES} MB.`);
}

function attachment(name: string, bytes: Buffer): Attachment {
  checkSize(name, bytes.length);
  const mime = filetypemime(bytes.subarray(0, 100)).find((type) => VIEWABLE.includes(type));
  if (!mime) throw new Error(`${name} is not a PNG, JPEG, GIF, WebP or PDF file. For text, use read.`);
  return { name, mime, url: `data:${mime};base64,${bytes.toString("base64")}` };
}

export async function fromFile(path: string, { permit }: ToolContext): Promise<Attachment> {
  await permit({ kind: "read", path });
  const info = await stat(path);
  if (!info.isFile()) throw new Error(`${path} is not a file.`);
  checkSize(path, info.size);
  return attachment(basename(path), await readFile(path));
}

/** `data` is base64, bare or in a `data:` URL. */
export const fromBase64 = (name: string, data: string): Attachment =>
  attachment(name, Buffer.from(data.replace(/^data:[^,]*,/, ""), "base64"));
