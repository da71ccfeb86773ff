import { Silence } from "./silence.ts";
import type { Tree } from "./tree.ts";
import { oncePer } from "./util/once-per.ts";

export interface ModelRef {
  provider: string;
  id: string;
  variant?: string;
}

export const modelName = (model: ModelRef): string => `${model.provider}/${model.id}`;

/** One conversation in a host. Adapters keep `agent` and `model` current. */
export class Session {
  readonly root: Session;
  readonly children = new Set<Session>();
  readonly silence = new Silence();
  agent?: string;
  model?: ModelRef;
  /** The category of a child's task, if it was given one. */
  category?: string;
  /** How many tokens of input the model takes, if the host says. */
  window?: number;
  /** When a tool last started or ended here or in a descendant. */
  lastToolAt = 0;
  /** The copy of the project that it works in, if not the user's own tree. */
  tree?: Tree;

  constructor(
    readonly id: string,
    readonly parent?: Session,
  ) {
    this.root = parent?.root ?? this;
    this.tree = parent?.tree;
    parent?.children.add(this);
  }

  /** This session and those above it, nearest first. */
  get lineage(): Session[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }
}

/** State that is made at first use for each session and ends with it. */
export function perSession<State>(create: (session: Session) => State): (session: Session) => State {
  return oncePer(create);
}

/** Reads `provider/id`, where the id may hold slashes too. */
export function parseModel(name: string): ModelRef | undefined {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  return provider && id ? { provider, id } : undefined;
}
