import type { BlobResourceContents, ContentBlock, TextResourceContents } from "@modelcontextprotocol/client";
import type { Host } from "../../core/host.ts";
import { keepOutput } from "../long-sessions/index.ts";

type Resource = TextResourceContents | BlobResourceContents;

/** A server's content as text. Images and other bytes go to a file, which the model can open with its read tool. */
export function textOf(host: Host, blocks: (ContentBlock | Resource)[]): string {
  const saved = (base64: string, mimeType = ""): string =>
    `[${mimeType || "Data"} saved to ${keepOutput(host, Buffer.from(base64, "base64"), /\/(\w{1,8})\b/.exec(mimeType)?.[1] ?? "bin")}]`;
  const describe = (block: ContentBlock | Resource): string => {
    if ("text" in block) return block.text;
    if ("blob" in block) return saved(block.blob, block.mimeType);
    if ("data" in block) return saved(block.data, block.mimeType);
    return block.type === "resource" ? describe(block.resource) : `[Resource ${block.name}: ${block.uri}]`;
  };
  return blocks.map(describe).join("\n");
}
