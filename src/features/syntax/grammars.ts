import type { Rule } from "./find.ts";
import type { Language } from "./languages.ts";

/** How one grammar spells definitions and calls. Each rule captures the name as `$NAME`. */
export interface Grammar {
  /** `$BODY` is the part of a function that its callers do not depend on. */
  functions: Rule[];
  /** Types, classes and top-level values. */
  others: Rule[];
  calls: Rule[];
}

export const kinds = (names: string): Rule => ({ any: names.split(" ").map((kind) => ({ kind })) });
const field = (name: string, rule: Rule): Rule => ({ has: { field: name, ...rule } });
/** Without the negations, ast-grep would print the whole surrounding node with each match. */
const inside = (rule: Rule): Rule => ({ not: { not: { inside: rule } } });
const NAME = { pattern: "$NAME" };
const BODY = field("body", { pattern: "$BODY" });
/** Marks a definition as secondary. Any small field will do for the capture. */
const secondary = (at: string): Rule => field(at, { pattern: "$SECONDARY" });

/** Nodes of these kinds, whose name is in this field. */
const named = (names: string, at = "name", ...more: Rule[]): Rule => ({
  all: [kinds(names), field(at, NAME), ...more],
});

/** Nodes of these kinds, whose name is their first child of this kind. */
const naming = (names: string, child: string): Rule => ({ all: [kinds(names), { has: { kind: child, ...NAME } }] });

/** In C, a function's name lies some way down its declarator. */
const FUNCTION_DECLARATOR = { stopBy: "end", all: [{ kind: "function_declarator" }, field("declarator", NAME)] };
const declaring = (kind: string, more: Rule): Rule => ({
  all: [{ kind }, field("declarator", FUNCTION_DECLARATOR), more],
});

const CONSTRUCTOR = named("constructor_declaration", "name", BODY, secondary("name"));
const FUNCTION = { all: [kinds("arrow_function function_expression"), BODY] };
const IS_FUNCTION = field("value", FUNCTION);
const AT_TOP_OF_SCRIPT = inside({ inside: kinds("program export_statement") });
const AT_TOP_OF_MODULE = inside({
  any: [{ kind: "module" }, { kind: "expression_statement", inside: { kind: "module" } }],
});

const javascript: Grammar = {
  functions: [
    named("function_declaration generator_function_declaration method_definition", "name", BODY),
    named("variable_declarator", "name", IS_FUNCTION),
    named("pair", "key", IS_FUNCTION),
    named("assignment_expression", "left", field("right", FUNCTION)),
  ],
  others: [
    named("class_declaration"),
    named("export_specifier", "alias", secondary("name")),
    named("export_specifier", "name", secondary("name")),
    named("variable_declarator", "name", field("name", { kind: "identifier" }), AT_TOP_OF_SCRIPT),
  ],
  calls: [named("call_expression", "function"), named("new_expression", "constructor")],
};

const JSX_CALL = named("jsx_opening_element jsx_self_closing_element", "name", field("name", { regex: "^[A-Z]" }));

const typescript: Grammar = {
  functions: [...javascript.functions, named("public_field_definition", "name", IS_FUNCTION)],
  others: [
    ...javascript.others,
    named("abstract_class_declaration interface_declaration type_alias_declaration enum_declaration"),
  ],
  calls: javascript.calls,
};

const c: Grammar = {
  functions: [declaring("function_definition", BODY)],
  others: [
    named("struct_specifier enum_specifier union_specifier", "name", field("body", { regex: "" })),
    named("type_definition", "declarator"),
    declaring("declaration", secondary("declarator")),
  ],
  calls: [named("call_expression", "function")],
};

export const GRAMMARS: Partial<Record<Language, Grammar>> = {
  javascript: {
    ...javascript,
    functions: [...javascript.functions, named("field_definition", "property", IS_FUNCTION)],
    calls: [...javascript.calls, JSX_CALL],
  },
  typescript,
  tsx: { ...typescript, calls: [...typescript.calls, JSX_CALL] },
  python: {
    functions: [named("function_definition", "name", BODY)],
    others: [
      named("class_definition"),
      named("assignment", "left", field("left", { kind: "identifier" }), AT_TOP_OF_MODULE),
    ],
    calls: [named("call", "function")],
  },
  go: {
    functions: [named("function_declaration method_declaration", "name", BODY)],
    others: [
      named("type_spec"),
      named("const_spec var_spec", "name", { not: { inside: { kind: "block", stopBy: "end" } } }),
    ],
    calls: [named("call_expression", "function")],
  },
  rust: {
    functions: [named("function_item", "name", BODY)],
    others: [
      named("struct_item enum_item trait_item type_item mod_item const_item static_item"),
      named("impl_item", "type", secondary("type")),
    ],
    calls: [named("call_expression", "function")],
  },
  java: {
    functions: [named("method_declaration", "name", BODY), CONSTRUCTOR],
    others: [named("class_declaration interface_declaration enum_declaration record_declaration")],
    calls: [named("method_invocation"), named("object_creation_expression", "type")],
  },
  c,
  cpp: { ...c, others: [...c.others, named("class_specifier", "name", field("body", { regex: "" }))] },
  csharp: {
    functions: [named("method_declaration local_function_statement", "name", BODY), CONSTRUCTOR],
    others: [named("class_declaration interface_declaration struct_declaration enum_declaration record_declaration")],
    calls: [named("invocation_expression", "function"), named("object_creation_expression", "type")],
  },
  ruby: {
    functions: [named("method singleton_method")],
    others: [named("class module")],
    calls: [named("call", "method")],
  },
  php: {
    functions: [named("function_definition method_declaration", "name", BODY)],
    others: [named("class_declaration interface_declaration trait_declaration enum_declaration")],
    calls: [named("function_call_expression", "function"), named("member_call_expression scoped_call_expression")],
  },
  kotlin: {
    functions: [naming("function_declaration", "simple_identifier")],
    others: [naming("class_declaration object_declaration", "type_identifier")],
    calls: [{ kind: "call_expression", has: { nthChild: 1, ...NAME } }],
  },
  swift: {
    functions: [named("function_declaration", "name", BODY)],
    others: [named("class_declaration protocol_declaration")],
    calls: [{ kind: "call_expression", has: { nthChild: 1, ...NAME } }],
  },
  bash: { functions: [named("function_definition", "name", BODY)], others: [], calls: [named("command")] },
};
