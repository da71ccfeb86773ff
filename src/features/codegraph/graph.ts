import type { Hit } from "../edit/index.ts";

/** A function or other definition. `line` counts from 1. */
export interface Vertex extends Hit {
  name: string;
}

/** One call, at the place where it is made. */
export interface Call<V extends Vertex> extends Hit {
  from: V;
}

/** What can say who calls whom. */
export interface Graph<V extends Vertex = Vertex> {
  /** Who answered, and how far to trust it. */
  source: string;
  start: V;
  callersOf(vertices: V[]): Promise<Call<V>[]>;
  callees(): Promise<V[]>;
}
