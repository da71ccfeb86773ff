import { once } from "node:events";
import type { RequestOptions } from "@modelcontextprotocol/client";
import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import type { Connection } from "./connection.ts";
import type { Server } from "./server.ts";
import { mcpSettings } from "./settings.ts";

type Work<T> = (connection: Connection, options: RequestOptions) => Promise<T>;

interface Entry {
  connection: Connection;
  /** The session that a skill's server belongs to. */
  owner?: Session;
  users: number;
  idle?: NodeJS.Timeout;
}

/** The open connections. Each is made at first use, and a skill's ends with its session or when left idle. */
export class Pool {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly project: Project) {}

  /** Runs `work` on the server. Any failure becomes one error that names it. */
  async use<T>(server: Server, { session, signal }: ToolContext, work: Work<T>): Promise<T> {
    const { Connection, leavesUsable } = await import("./connection.ts");
    signal.throwIfAborted();
    const { call_timeout_seconds, idle_seconds } = this.project.config.read(mcpSettings).mcp;
    const owner = server.skill ? session : undefined;
    const key = JSON.stringify([server.name, server.skill, owner?.id]);
    const known = this.entries.get(key);
    const entry =
      known && !known.connection.closed ? known : { connection: new Connection(this.project, server), owner, users: 0 };
    this.entries.set(key, entry);
    const { connection } = entry;
    clearTimeout(entry.idle);
    entry.users++;
    let connected = false;
    try {
      await Promise.race([connection.ready, once(signal, "abort")]);
      signal.throwIfAborted();
      connected = true;
      const timeout = call_timeout_seconds * 1000;
      return await work(connection, { signal, timeout, resetTimeoutOnProgress: true, onprogress() {} });
    } catch (error) {
      const usable = signal.aborted ? connected || entry.users > 1 : connected && leavesUsable(error);
      const reason = connection.explain(error);
      if (!usable) await connection.close();
      signal.throwIfAborted();
      throw new Error(`MCP server "${server.name}" failed: ${reason}.`);
    } finally {
      if (--entry.users === 0 && owner) entry.idle = setTimeout(() => connection.close(), idle_seconds * 1000).unref();
    }
  }

  /** Ends the servers of one session, or all. */
  async close(session?: Session): Promise<void> {
    const ending = [...this.entries].filter(([, { owner }]) => !session || owner === session);
    for (const [key, { idle }] of ending) {
      clearTimeout(idle);
      this.entries.delete(key);
    }
    await Promise.all(ending.map(([, { connection }]) => connection.close()));
  }
}
