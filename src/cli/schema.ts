import type { Command } from "commander";
import { configSchema } from "../core/config/config.ts";
import { jsonSchemaOf } from "../core/config/schema.ts";
import { features } from "../features/index.ts";
import { examples } from "./options.ts";

export default function define(command: Command): void {
  command.action(() => {
    console.log(JSON.stringify({ title: "Belay config", ...jsonSchemaOf(configSchema(features)) }, null, 2));
  });
  examples(command, "schema > belay.schema.json");
}
