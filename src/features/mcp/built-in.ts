import type { Server } from "./server.ts";

const SEARCH = {
  exa: { url: "https://mcp.exa.ai/mcp?tools=web_search_exa", key: "EXA_API_KEY" },
  tavily: { url: "https://mcp.tavily.com/mcp/", key: "TAVILY_API_KEY" },
};

function remote(name: string, url: string, key?: string, description?: string): Server {
  // Tavily takes no request without a key, so there its absence is the error to report.
  const sendsKey = key && (process.env[key] || key === SEARCH.tavily.key);
  const headers = sendsKey ? { Authorization: `Bearer \${${key}}` } : undefined;
  return { name, origin: "built-in", definition: { url, headers, description } };
}

export const builtInServers = (provider: keyof typeof SEARCH): Server[] => [
  remote("websearch", SEARCH[provider].url, SEARCH[provider].key),
  remote("context7", "https://mcp.context7.com/mcp", "CONTEXT7_API_KEY", "library docs"),
  remote("grep_app", "https://mcp.grep.app", undefined, "GitHub code"),
];
