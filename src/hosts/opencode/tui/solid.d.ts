// The host supplies both modules when it loads the plugin. These are the parts that Belay uses.

declare module "solid-js" {
  export function createSignal<T>(value: T): [get: () => T, set: (value: T) => void];
  export function createEffect(run: () => void): void;
  export function createMemo<T>(compute: () => T): () => T;
  export function onCleanup(run: () => void): void;
}

declare module "@opentui/solid" {
  export function createElement(tag: string): object;
  export function insert(parent: object, children: unknown): void;
  export function setProp(element: object, name: string, value: unknown): void;
}
