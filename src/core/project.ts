import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { Config } from "./config/config.ts";
import { configSources } from "./config/sources.ts";
import type { Feature } from "./feature.ts";
import { Inbox } from "./gate/inbox.ts";
import type { Session } from "./session.ts";
import { Journal } from "./store/journal.ts";
import { type Records, Store } from "./store/store.ts";
import { isAlive, type Owner, thisProcess } from "./system/owner.ts";
import { contains, projectRoot, slashedRoute } from "./system/paths.ts";
import { Tree } from "./tree.ts";
import { Trust } from "./trust.ts";

/** All that Belay knows about one directory without a host: what the CLI and the plugin share. */
export class Project {
  readonly directory: string;
  readonly root: string;
  readonly store: Store;
  readonly journal: Journal;
  readonly inbox: Inbox;
  readonly trust: Trust;
  readonly config: Config;
  readonly tree: Tree;
  private readonly runs: Records<Owner>;
  private readonly hosts: Records<string>;

  constructor(
    directory: string,
    readonly features: Feature[],
    store = new Store(),
  ) {
    this.store = store;
    this.journal = new Journal(store);
    this.inbox = new Inbox(store);
    this.runs = store.records("run", { passing: true });
    this.hosts = store.records("session-host");
    this.directory = realpathSync(directory);
    this.root = projectRoot(this.directory);
    this.tree = new Tree(this.root);
    this.trust = new Trust(this.store, this.root);
    this.config = new Config(configSources(this.directory, this.root), features, this.trust);
  }

  /** The root of the tree that a session works in. */
  rootOf({ tree }: Session): string {
    return tree?.root ?? this.root;
  }

  /** A path as a session should be shown it: relative, if it is in the session's tree. */
  nameFor(session: Session, path: string): string {
    return contains(this.rootOf(session), path) ? slashedRoute(this.directoryOf(session), path) || "." : path;
  }

  /** Where a session's commands run. */
  directoryOf({ tree }: Session): string {
    return tree ? join(tree.root, relative(this.root, this.directory)) : this.directory;
  }

  /** Records which host a session lives in, so that the command line resumes it there. */
  noteHost(sessionId: string, host: string): void {
    this.hosts.put(sessionId, this.root, host);
  }

  hostOf(sessionId: string): string | undefined {
    return this.hosts.get(sessionId);
  }

  /** Records that this process drives a session with no user at hand. */
  claimRun(sessionId: string): void {
    this.store.transaction(() => {
      const other = this.runOwner(sessionId);
      if (other) throw new Error(`Process ${other.pid} is already running session ${sessionId}.`);
      this.runs.put(sessionId, this.root, thisProcess());
    });
  }

  /** The live `belay run` that drives a session, if any. */
  runOwner(sessionId: string): Owner | undefined {
    const owner = this.runs.get(sessionId);
    return owner && isAlive(owner) ? owner : undefined;
  }
}
