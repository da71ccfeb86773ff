import type { Project } from "../../core/project.ts";
import { distinct } from "../../core/util/distinct.ts";
import { suggest } from "../../core/util/text.ts";
import { libraryOf, type Skill } from "../skills/index.ts";
import { builtInServers } from "./built-in.ts";
import type { Server } from "./server.ts";
import { mcpSettings } from "./settings.ts";
import { Sources } from "./sources.ts";

/** The MCP servers of a project. Knowing of a server starts nothing and contacts nobody. */
export class Catalog {
  /** Faults in the files, for the user. */
  readonly problems = new Set<string>();
  private readonly sources: Sources;
  /** The servers that need no skill, strongest first. */
  private readonly standing: Server[];
  private readonly bySkill = new WeakMap<Skill, Server[]>();

  /** `hostHasClaudeServers` is for a host that starts Claude Code's servers itself. */
  constructor(
    private readonly project: Project,
    hostHasClaudeServers = false,
  ) {
    this.sources = new Sources(project, (problem) => this.problems.add(problem));
    this.standing = this.switchedOn([
      ...this.sources.configured(),
      ...(hostHasClaudeServers ? [] : this.sources.ofClaudeCode()),
      ...builtInServers(project.config.read(mcpSettings).websearch.provider),
    ]);
  }

  /** The standing servers that may run, one for each name. */
  usable(): Server[] {
    return distinct(this.standing.filter((server) => this.isTrusted(server)));
  }

  /** The files whose standing servers wait for trust. */
  untrusted(): string[] {
    const withheld = this.project.config.untrusted.filter(({ kind }) => kind === "mcp.servers");
    return [...withheld.map(({ file }) => file), ...this.untrustedFiles(this.standing)];
  }

  untrustedFiles(servers: Server[]): string[] {
    return servers.flatMap((server) => (!this.isTrusted(server) && server.trustable?.file) || []);
  }

  ofSkill(skill: Skill): Server[] {
    const servers = this.bySkill.get(skill) ?? this.switchedOn(this.sources.ofSkill(skill));
    this.bySkill.set(skill, servers);
    return servers;
  }

  /** The standing servers, then those of every skill, trusted or not. */
  all(): Server[] {
    return [...this.standing, ...libraryOf(this.project).all.flatMap((skill) => this.ofSkill(skill))];
  }

  /** Throws if there is no such server that may run. One that is not trusted hides no other of its name. */
  named(name: string): Server {
    const standing = this.usable().find((server) => server.name === name);
    if (standing) return standing;
    const all = this.all();
    const found = all.filter((server) => server.name === name);
    const trusted = found.find((server) => this.isTrusted(server));
    if (trusted) return trusted;
    if (found[0]) throw new Error(untrustedNotice(this.untrustedFiles(found)));
    const names = all.map((server) => server.name);
    throw new Error(`There is no MCP server "${name}". ${suggest(name, names)}`);
  }

  isTrusted({ trustable }: Server): boolean {
    return !trustable || this.project.trust.allows(trustable);
  }

  private switchedOn(servers: Server[]): Server[] {
    const { disabled_mcps } = this.project.config.read(mcpSettings);
    // An entry that is switched off switches off the weaker ones of its name, too.
    return servers.filter(
      ({ name }, index) =>
        !disabled_mcps.includes(name) &&
        !servers.slice(0, index + 1).some((other) => other.name === name && other.definition.disabled),
    );
  }
}

export function untrustedNotice(files: string[]): string {
  return `The MCP servers in ${[...new Set(files)].join(", ")} do not run until the user has read them and run \`belay trust\`.`;
}
