/** The places in a schema that Gemini's endpoints refuse: no plain `type`, or an argument that is an empty object. */
export const untyped = (node, path) => [
  ...(typeof node.type === "string" && !node.anyOf && !node.oneOf ? [] : [path]),
  ...(node.type === "object" && path.includes(".") && !Object.keys(node.properties ?? {}).length ? [path] : []),
  ...Object.entries(node.properties ?? {}).flatMap(([key, inner]) => untyped(inner, `${path}.${key}`)),
  ...[node.items, node.additionalProperties].flatMap((inner) =>
    inner?.constructor === Object ? untyped(inner, `${path}[]`) : [],
  ),
];
