import type { Trustable } from "../../core/trust.ts";
import type { Definition } from "./settings.ts";

/** An MCP server that Belay knows of. Its definition still holds its `${VARIABLES}`. */
export interface Server {
  name: string;
  definition: Definition;
  /** `repository` servers get no secrets unless the user allows them; `built-in` ones only read. */
  origin: "built-in" | "user" | "repository";
  /** What the user must approve before it runs. */
  trustable?: Trustable;
  /** The skill that brings it. Such a server runs once for each session. */
  skill?: string;
  /** Values for its definition besides those of the environment. */
  variables?: Record<string, string>;
}
