import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { log } from "../../core/system/log.ts";
import type { Recorder } from "./recorder.ts";

const tracingSettings = {
  tracing: section({
    endpoint: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("Your OTLP/HTTP collector, such as http://localhost:4318. Without one, nothing is traced."),
    headers: z.record(z.string(), z.string()).default({}).describe("HTTP headers for the collector."),
  }),
};

function environmentAsksForTraces({ env } = process): boolean {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  return !isOff && !!(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT);
}

export const tracing = defineFeature({
  name: "tracing",
  config: tracingSettings,
  needsTrust: ["tracing"],
  setup(belay, settings) {
    if (!settings.tracing.endpoint && !environmentAsksForTraces()) return {};
    let loading: Promise<Recorder> | undefined;
    /** Never fails, so that tracing denies no call. */
    function record(write: (recorder: Recorder, at: number) => unknown): Promise<undefined> {
      const at = Date.now();
      loading ??= import("./recorder.ts").then(({ Recorder }) => new Recorder(belay, settings.tracing));
      return loading
        .then((recorder) => write(recorder, at))
        .catch((error) => log("Cannot trace", error))
        .then(() => undefined);
    }
    return {
      hooks: [
        {
          name: "tracing",
          prompt: ({ session }) => void record((recorder, at) => recorder.turn(session, at)),
          beforeRequest: ({ session }) => void record((recorder, at) => recorder.requested(session, at)),
          usage: ({ session, usage }) => void record((recorder, at) => recorder.answered(session, usage, at)),
          beforeTool: ({ session, call }) => void record((recorder, at) => recorder.toolStarted(session, call, at)),
          afterTool: ({ session, call }) => void record((recorder, at) => recorder.toolEnded(session, call, at)),
          settled({ session, outcome }) {
            const sent = record((recorder, at) => recorder.settled(session, outcome, at));
            // `belay run` ends the host as soon as this returns.
            return belay.runOwner(session.id) && sent;
          },
        },
      ],
      dispose: () => loading && record((recorder) => recorder.close()),
    };
  },
});
