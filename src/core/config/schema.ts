import * as z from "zod";

export type Shape = Record<string, z.ZodType>;
export type Settings<S extends Shape> = z.output<z.ZodObject<S>>;

/** A group of settings under one key. It may be left out, and several features may add to it. */
export function section<S extends Shape>(shape: S): z.ZodPrefault<z.ZodObject<S, z.core.$strict>> {
  const object = z.strictObject(shape);
  return object.prefault({} as z.input<typeof object>);
}

/** A `disabled_*` list. The lists of all config files add up. */
export const nameList = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description);

export const coreSettings = {
  $schema: z.string().optional().describe("The JSON Schema of this file, for editors."),
  disabled_features: nameList("Features to leave out whole."),
  disabled_hooks: nameList("Hooks to switch off."),
  disabled_tools: nameList("Tools to take away from the model."),
  disabled_commands: nameList("Slash commands to leave out."),
  disabled_agents: nameList("Agents to leave out."),
  direct_tools: z.array(z.string()).default([]).describe("Tools to list directly instead of behind the gateway tool."),
  continuation: section({
    max_rounds: z.int().min(1).default(100).describe("How often one prompt may be continued."),
    max_stalled_rounds: z.int().min(1).default(3).describe("How many rounds in a row may pass without progress."),
  }),
};

export function mergeShapes(shapes: Shape[]): Shape {
  const merged: Shape = {};
  for (const [key, schema] of shapes.flatMap((shape) => Object.entries(shape))) {
    const earlier = merged[key];
    merged[key] = earlier && earlier !== schema ? section(mergeShapes([earlier, schema].map(shapeOfSection))) : schema;
  }
  return merged;
}

export const jsonSchemaOf = (schema: z.ZodType): z.core.JSONSchema.BaseSchema =>
  z.toJSONSchema(schema, { io: "input", target: "draft-7" });

function shapeOfSection(schema: z.ZodType): Shape {
  return (schema as ReturnType<typeof section<Shape>>).unwrap().shape;
}
