import type { Records, Store } from "./store/store.ts";
import { digest } from "./util/text.ts";

/** Something in a repository that would make Belay run a program or send data. */
export interface Trustable {
  /** What kind of thing it is, such as "checks". */
  kind: string;
  file: string;
  /** Exactly what would run. The user is shown this, and trust ends when it changes. */
  content: string;
}

/** What the user has approved in one project with `belay trust`. */
export class Trust {
  private readonly grants: Records<{ id: string }>;
  private readonly originals: Records<string>;

  constructor(
    store: Store,
    private readonly root: string,
  ) {
    this.grants = store.records("trust");
    this.originals = store.records("trust-original");
  }

  allows(item: Trustable): boolean {
    return this.grants.get(this.id(item)) !== undefined;
  }

  /** Trusts exactly these items, and no longer any others. */
  grant(items: Trustable[]): void {
    for (const { id } of this.grants.list(this.root)) this.grants.delete(id);
    for (const id of items.map((item) => this.id(item))) this.grants.put(id, this.root, { id });
  }

  /** Lets what is trusted here, and only that, be trusted in a copy of the project too. */
  extendTo(copy: string): void {
    this.originals.put(copy, this.root, this.root);
  }

  private id({ kind, file, content }: Trustable): string {
    const root = this.originals.get(this.root) ?? this.root;
    return digest(JSON.stringify([root, kind, file.replace(this.root, () => root), content]));
  }
}
