import { configSchema } from "../core/config/config.ts";
import { jsonSchemaOf } from "../core/config/schema.ts";
import { features } from "../features/index.ts";

export default async function schema(): Promise<number> {
  console.log(JSON.stringify({ title: "Belay config", ...jsonSchemaOf(configSchema(features)) }, null, 2));
  return 0;
}
