import type { Project } from "../../core/project.ts";
import type { Server } from "./server.ts";
import type { Definition } from "./settings.ts";

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;
const SECRET_NAME =
  /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|PRIVATE|(?:^|_)(?:PAT|DSN)$|^OPENCODE_CONFIG_CONTENT$/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s]*:[^/\s]*@/;

/** The environment that a server may see: all of it for the user's own, and no secrets for a repository's. */
export function visibleEnv(project: Project, { origin, variables }: Server): NodeJS.ProcessEnv {
  const allowed = project.config.layers.flatMap(({ source, settings }) =>
    source.project ? [] : ((settings.mcp_env_allowlist as string[] | undefined) ?? []),
  );
  const visible = Object.entries(process.env).filter(
    ([name, value = ""]) =>
      origin !== "repository" || allowed.includes(name) || !(SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value)),
  );
  return { ...Object.fromEntries(visible), ...variables };
}

/** The server's definition with `${NAME}` and `${NAME:-default}` filled in. */
export function expanded(project: Project, server: Server): Definition {
  const env = visibleEnv(project, server);
  const filled = (_slot: string, name: string, fallback?: string): string => {
    if (env[name] === undefined && process.env[name] !== undefined) {
      throw new Error(
        `it comes from the repository and asks for the secret ${name}. The user can allow that with mcp_env_allowlist in their own config`,
      );
    }
    const value = env[name] || (fallback ?? env[name]);
    if (value === undefined) throw new Error(`it needs the environment variable ${name}, which is not set`);
    return value;
  };
  return JSON.parse(JSON.stringify(server.definition), (_key, value) =>
    typeof value === "string" ? value.replace(VARIABLE, filled) : value,
  );
}
