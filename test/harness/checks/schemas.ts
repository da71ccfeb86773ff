/** The places in a schema that have no plain `type`, which Gemini's endpoints refuse. */
export const untyped = (node, path) => [
  ...(typeof node.type === "string" && !node.anyOf && !node.oneOf ? [] : [path]),
  ...Object.entries(node.properties ?? {}).flatMap(([key, inner]) => untyped(inner, `${path}.${key}`)),
  ...[node.items, node.additionalProperties].flatMap((inner) =>
    inner?.constructor === Object ? untyped(inner, `${path}[]`) : [],
  ),
];
