import { dirname } from "node:path";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { coreSettings, section } from "../../core/config/schema.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { Delivered } from "../../core/prompts/delivered.ts";
import type { Session } from "../../core/session.ts";
import { HostCopies, withoutQuoted } from "./host-copies.ts";
import { heading, type Limits, render } from "./render.ts";
import type { Rule } from "./rule.ts";
import { AGENTS, Rulebook } from "./rulebook.ts";

export { Rulebook, type Verdict } from "./rulebook.ts";

const RULE_FILE = /\.mdc?$/i;
const OPENING_CHARACTERS = 200;

/** The entry of `disabled_hooks` that switches this rule off, if there is one. */
export function switchedOffBy(project: Project, { kind }: Rule): string | undefined {
  const name = kind === AGENTS ? "directory-agents-injector" : "rules-injector";
  return project.config.read(coreSettings).disabled_hooks.includes(name) ? name : undefined;
}

function injector(belay: Belay, limits: Limits): Hook {
  const problems: string[] = [];
  const book = new Rulebook(belay, (problem) => problems.push(problem));
  const copies = new HostCopies(belay);
  const delivered = new Delivered(belay.store, "rules");

  function applying(session: Session, files: (string | undefined)[]): Rule[] {
    const verdicts = files.flatMap((file) => book.judge(file).filter(({ applies }) => applies));
    for (const problem of problems.splice(0)) belay.warn(problem, session);
    return copies.without(verdicts.map(({ rule }) => rule).filter((rule) => !switchedOffBy(belay, rule)));
  }

  const deliver = (session: Session, rules: Rule[]): string | undefined =>
    render(delivered.claim(session, rules), belay.directory, limits);

  /** A session that was forked or rewound has a history that Belay has no record of. */
  async function noteHistory(session: Session, rules: Rule[]): Promise<void> {
    const history = (await belay.host.transcript(session.id).catch(() => [])).map(({ text }) => text).join("\n");
    const opening = (rule: Rule): string =>
      `${heading(rule, belay.directory)}\n${rule.body.slice(0, OPENING_CHARACTERS)}`;
    delivered.claim(session, history ? rules.filter((rule) => history.includes(opening(rule))) : []);
  }

  return {
    name: "rules",
    async prompt({ session }) {
      if (!session.parent) for (const cache of [book, copies]) cache.refresh();
      const rules = applying(session, [undefined]);
      if (rules.length && !session.parent && delivered.isEmpty(session)) await noteHistory(session, rules);
      return { context: deliver(session, rules) };
    },
    async afterTool({ session, call, output }) {
      if (call.kind === "search" || !call.paths.length) return;
      if (call.kind !== "read" && call.paths.some((path) => RULE_FILE.test(path))) book.refresh();
      const quoted = copies.sentWith(call);
      const fresh = delivered.claim(session, quoted);
      const rules = delivered.claim(session, applying(session, call.paths));
      for (const { path } of rules) {
        if (copies.sentOnRead(dirname(path)).includes(path)) await belay.host.markAsSent?.(session, path);
      }
      return {
        output: quoted.filter((copy) => !fresh.includes(copy)).reduce(withoutQuoted, output),
        context: render(rules, belay.directory, limits),
      };
    },
    compaction({ session }) {
      delivered.forget(session);
      return { context: deliver(session, applying(session, [undefined])) };
    },
    rewound: ({ session }) => delivered.forget(session),
    deleted: ({ session }) => delivered.forget(session),
  };
}

export const rules = defineFeature({
  name: "rules",
  config: {
    rules: section({
      max_rule_characters: z
        .int()
        .min(200)
        .default(12_000)
        .describe("A longer rule is cut, with a pointer to the rest."),
      max_total_characters: z.int().min(200).default(40_000).describe("How much rule text may arrive at one time."),
    }),
  },
  setup: (belay, settings) => ({ hooks: [injector(belay, settings.rules)] }),
});
