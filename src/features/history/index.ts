import { resolve } from "node:path";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineFeature } from "../../core/feature.ts";
import type { StoredSession, TranscriptMessage } from "../../core/host.ts";
import { contains } from "../../core/system/paths.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { clip, count, escapeRegExp, paragraphs } from "../../core/util/text.ts";
import { describeTodos } from "../todos/index.ts";

const summary = "past sessions, by {session_id} or {query}";
const MAX_SEARCHED_SESSIONS = 500;
const PARALLEL_READS = 8;
const EXCERPT_MARGIN = 100;
const MAX_CALL_TEXT = 1000;

const limit = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(1).default(usual);
const date = z
  .string()
  .refine((text) => !text || !Number.isNaN(Date.parse(text)), "give a date such as 2026-03-31")
  .optional();

const when = (time: number): string => `${new Date(time).toISOString().slice(0, 16)}Z`;
const headline = ({ id, updatedAt, title }: StoredSession): string => `${id} ${when(updatedAt)} ${clip(title, 100)}`;

function textOf({ text, calls = [] }: TranscriptMessage, withCalls: boolean): string {
  const used = calls.map(({ name, args, output }) =>
    withCalls
      ? `[${name} ${clip(JSON.stringify(args) ?? "", MAX_CALL_TEXT)}] ${clip(output, MAX_CALL_TEXT)}`
      : `[${name}]`,
  );
  return [text, ...used].filter(Boolean).join("\n");
}

/** The model reads the sessions of this project, and no other's. */
function historyTools(belay: Belay): Tool[] {
  const sessions = async (): Promise<StoredSession[]> =>
    ((await belay.host.history?.()) ?? []).filter(({ directory }) => contains(belay.root, directory));

  async function sessionWithId(id: string): Promise<StoredSession> {
    const found = (await sessions()).find((session) => session.id === id);
    if (!found) throw new Error(`This project has no session "${id}". session_list shows those that it has.`);
    return found;
  }

  return [
    defineTool({
      name: "session_list",
      summary,
      description: "Lists this project's sessions, newest first. `project_path` keeps those of one folder in it.",
      input: z.object({ limit: limit(20), from_date: date, to_date: date, project_path: z.string().optional() }),
      async execute({ limit, from_date, to_date, project_path }) {
        const folder = project_path ? resolve(belay.directory, project_path) : belay.root;
        if (!contains(belay.root, folder)) throw new Error(`Only the sessions in ${belay.root} can be read.`);
        const from = from_date ? Date.parse(from_date) : 0;
        // A day without a time counts whole.
        const to = to_date ? Date.parse(to_date.replace(/^\d{4}-\d\d-\d\d$/, "$&T23:59:59.999Z")) : Infinity;
        const found = (await sessions())
          .filter(({ parentId, directory }) => !parentId && contains(folder, directory))
          .filter(({ createdAt, updatedAt }) => updatedAt >= from && createdAt <= to);
        const more = found.length > limit ? [`…and ${found.length - limit} older.`] : [];
        return [...found.slice(0, limit).map(headline), ...more].join("\n") || "No session matches.";
      },
    }),
    defineTool({
      name: "session_read",
      summary,
      description:
        "Shows a session's first messages, or its last with `from_end`. `include_transcript` adds tool arguments and results.",
      input: z.object({
        session_id: z.string(),
        limit: limit(50),
        from_end: z.boolean().default(false),
        include_todos: z.boolean().default(false),
        include_transcript: z.boolean().default(false),
      }),
      async execute({ session_id, limit, from_end, include_todos, include_transcript }) {
        const session = await sessionWithId(session_id);
        const messages = (await belay.host.transcript(session_id)).map(
          (message, index) => `#${index + 1} ${message.role}: ${textOf(message, include_transcript)}`,
        );
        const shown = from_end ? messages.slice(-limit) : messages.slice(0, limit);
        const todos = include_todos && `Todos:\n${describeTodos(belay, session_id) || "none"}`;
        const heading = `${headline(session)}: ${shown.length} of ${count(messages.length, "message")}`;
        return paragraphs(heading, ...shown, todos);
      },
    }),
    defineTool({
      name: "session_search",
      summary,
      description:
        "Finds literal text in the messages, tool calls and results of this project's sessions, newest first.",
      input: z.object({
        query: z.string().min(1),
        session_id: z.string().optional(),
        case_sensitive: z.boolean().default(false),
        limit: limit(20),
      }),
      async execute({ query, session_id, case_sensitive, limit }, { signal }) {
        const pattern = new RegExp(escapeRegExp(query), case_sensitive ? "" : "i");
        const hitsIn = async ({ id }: StoredSession): Promise<string[]> =>
          (await belay.host.transcript(id)).flatMap(({ role, text, calls = [] }, index) => {
            // Earlier searches, and this one, would find themselves.
            const used = calls
              .map(({ args, output }) => `${JSON.stringify(args)}\n${output}`)
              .filter((call) => !/^.*"session_search"/.test(call));
            const whole = [text, ...used].join("\n");
            const at = whole.search(pattern);
            const excerpt = whole.slice(Math.max(0, at - EXCERPT_MARGIN), at + query.length + EXCERPT_MARGIN);
            return at < 0 ? [] : `${id} #${index + 1} ${role}: ${clip(excerpt, excerpt.length)}`;
          });
        const all = session_id ? [await sessionWithId(session_id)] : await sessions();
        const pending = all.slice(0, MAX_SEARCHED_SESSIONS);
        const hits: string[] = [];
        while (pending.length && hits.length < limit && !signal.aborted) {
          hits.push(...(await Promise.all(pending.splice(0, PARALLEL_READS).map(hitsIn))).flat());
        }
        const searched = `Searched ${Math.min(all.length, MAX_SEARCHED_SESSIONS)} of ${count(all.length, "session")}.`;
        const scope = hits.length >= limit ? "Stopped at the limit." : searched;
        return [...(hits.length ? hits.slice(0, limit) : ["No match."]), scope].join("\n");
      },
    }),
    defineTool({
      name: "session_info",
      summary,
      description: "Shows a session's dates, size, agents, models, cost, children and todos.",
      input: z.object({ session_id: z.string() }),
      async execute({ session_id }) {
        const session = await sessionWithId(session_id);
        const all = await sessions();
        const rootOf = (id: string): string => {
          const parentId = all.find((other) => other.id === id)?.parentId;
          return parentId ? rootOf(parentId) : id;
        };
        const steps = belay.journal
          .read(rootOf(session_id))
          .flatMap((entry) => (entry.type === "usage" && entry.session === session_id ? entry.data : []));
        const facts = {
          Started: when(session.createdAt),
          Folder: session.directory,
          Messages: (await belay.host.transcript(session_id)).length,
          Agents: [...new Set(steps.map(({ agent, model }) => `${agent} on ${model}`))].join(", "),
          Cost: steps.length && `$${steps.reduce((total, { cost }) => total + cost, 0).toFixed(4)}`,
          Parent: session.parentId,
          Children: all.flatMap(({ id, parentId }) => (parentId === session_id ? id : [])).join(", "),
          Todos: describeTodos(belay, session_id),
        };
        const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
        return [headline(session), ...lines].join("\n");
      },
    }),
  ];
}

export const history = defineFeature({
  name: "history",
  setup: (belay) => ({ tools: belay.host.history ? historyTools(belay) : [] }),
});
