import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, type Tracer, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { Belay } from "../../core/belay.ts";
import { withinLimit } from "../../core/dispatcher.ts";
import type { Outcome, ToolCall, Usage } from "../../core/events.ts";
import { perSession, type Session } from "../../core/session.ts";

const FLUSH_LIMIT_MS = 3000;

interface Turn {
  span: Span;
  startedAt: number;
  requestedAt?: number;
  tools: Map<string, Span>;
}

/** Writes spans by OpenTelemetry's GenAI conventions. They hold names, times and counts, never prompts, paths or output. */
export class Recorder {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: Tracer;
  private readonly state = perSession((): { turn?: Turn; seenSeq: number } => ({ seenSeq: 0 }));

  constructor(
    private readonly belay: Belay,
    { endpoint, headers }: { endpoint?: string; headers: Record<string, string> },
  ) {
    const url = endpoint?.replace(/(?:\/v1\/traces)?\/?$/, "/v1/traces");
    // Never registered globally: the host may have a provider of its own.
    this.provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ "service.name": process.env.OTEL_SERVICE_NAME || "belay" }),
      spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url, headers }))],
    });
    this.tracer = this.provider.getTracer("belay");
  }

  requested(session: Session, at: number): void {
    this.turn(session, at).requestedAt = at;
  }

  answered(session: Session, usage: Usage, at: number): void {
    const turn = this.state(session).turn;
    const attributes = {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": session.model?.provider,
      "gen_ai.request.model": session.model?.id,
      "gen_ai.usage.input_tokens": usage.input + usage.cacheRead + usage.cacheWrite,
      "gen_ai.usage.output_tokens": usage.output + usage.reasoning,
      "gen_ai.usage.cache_read.input_tokens": usage.cacheRead,
      "gen_ai.usage.cache_creation.input_tokens": usage.cacheWrite,
      "belay.cost": usage.cost,
    };
    this.start(`chat ${session.model?.id ?? ""}`, turn, turn?.requestedAt ?? at, attributes).end(at);
  }

  toolStarted(session: Session, { id, name }: ToolCall, at: number): void {
    const turn = this.turn(session, at);
    const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name };
    turn.tools.set(`${id} ${name}`, this.start(`execute_tool ${name}`, turn, at, attributes));
  }

  toolEnded(session: Session, { id, name }: ToolCall, at: number): void {
    const tools = this.state(session).turn?.tools;
    tools?.get(`${id} ${name}`)?.end(at);
    tools?.delete(`${id} ${name}`);
  }

  async settled(session: Session, { status }: Outcome, at: number): Promise<void> {
    const turn = this.turn(session, at);
    this.state(session).turn = undefined;
    // Hosts report no end for a call that failed.
    for (const tool of turn.tools.values()) tool.setStatus({ code: SpanStatusCode.ERROR }).end(at);
    if (!session.parent) this.addDecisions(session, turn);
    if (status === "failed") turn.span.setStatus({ code: SpanStatusCode.ERROR });
    turn.span
      .updateName(`invoke_agent ${session.agent ?? ""}`)
      .setAttributes({ "gen_ai.agent.name": session.agent, "belay.outcome": status })
      .end(at);
    if (session.parent) return;
    await withinLimit(this.provider.forceFlush(), FLUSH_LIMIT_MS).catch(() =>
      this.belay.warn("Cannot send traces: the collector did not take them.", session),
    );
  }

  close(): Promise<void> {
    return withinLimit(this.provider.shutdown(), FLUSH_LIMIT_MS).catch(() => {});
  }

  private addDecisions(session: Session, turn: Turn): void {
    for (const { seq, at, type, data } of this.belay.journal.read(session.id, this.state(session).seenSeq)) {
      this.state(session).seenSeq = seq;
      if (at < turn.startedAt) continue;
      if (type === "continued") turn.span.addEvent("belay.continued", at);
      if (type !== "check") continue;
      this.start("check", turn, data.startedAt, { "process.exit.code": data.exitCode ?? undefined })
        .setStatus({ code: data.passed ? SpanStatusCode.OK : SpanStatusCode.ERROR })
        .end(data.startedAt + data.durationMs);
    }
  }

  /** The span from a prompt or a wake-up until the session rests. It starts at first use. */
  turn(session: Session, at: number): Turn {
    const state = this.state(session);
    const attributes = { "gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": session.id };
    state.turn ??= {
      span: this.start("invoke_agent", session.parent && this.state(session.parent).turn, at, attributes),
      startedAt: at,
      tools: new Map(),
    };
    return state.turn;
  }

  private start(name: string, parent: Turn | undefined, startTime: number, attributes: Attributes): Span {
    const context = parent ? trace.setSpan(ROOT_CONTEXT, parent.span) : ROOT_CONTEXT;
    return this.tracer.startSpan(name, { startTime, attributes }, context);
  }
}
