import { Belay } from "../core/belay.ts";
import { codegraph } from "../features/codegraph/index.ts";
import { features } from "../features/index.ts";
import { lsp } from "../features/lsp/index.ts";
import { structural } from "../features/structural/index.ts";
import { bareHost, serveBare } from "../hosts/mcp/bare.ts";
import { openProject } from "./open-project.ts";

const OFFERED = [lsp, structural, codegraph];

export default async function mcpServe({
  directory,
  readOnly = false,
}: {
  directory: string;
  readOnly?: boolean;
}): Promise<number> {
  // The other features stay in the list so that their settings are known.
  const parts = features.map((feature) => (OFFERED.includes(feature) ? feature : { ...feature, setup: () => ({}) }));
  const belay = new Belay(openProject(directory).directory, parts, bareHost);
  await serveBare(belay, readOnly);
  await belay.dispose();
  return 0;
}
