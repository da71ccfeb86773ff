import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 6;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 600_000;

export interface Call {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: object;
  timeoutMs?: number;
  signal: AbortSignal;
}

/** Says only what went wrong. Addresses, headers and the runtime's own messages can all hold a token. */
export class CallError extends Error {
  constructor(
    message: string,
    /** How long the service asks us to wait; undefined if trying again would not help. */
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Makes one request with a JSON body, and gives the text of the answer. */
export async function call({ url, method = "POST", headers, body, timeoutMs = 10_000, signal }: Call): Promise<string> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const { response, text } = await fetch(url, {
    method,
    headers: { "content-type": "application/json", ...lowerCased(headers) },
    body: /^(?:GET|HEAD)$/i.test(method) ? undefined : JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.any([signal, timeout]),
  })
    .then(async (response) => ({ response, text: await response.text() }))
    .catch(() => {
      // A request that timed out may have arrived, and is not sent twice.
      if (timeout.aborted) throw new CallError(`no answer within ${timeoutMs / 1000} s`);
      throw new CallError("the request did not get through", 0);
    });
  if (response.ok) return text;
  // Discord and Telegram both name the wait, in seconds, in the body.
  const seconds = Number(/"retry_after":\s*([\d.]+)/.exec(text)?.[1] ?? response.headers.get("retry-after")) || 0;
  const passing = response.status === 429 || response.status >= 500;
  throw new CallError(`it answered ${response.status}`, passing ? seconds * 1000 : undefined);
}

/** Like `call`, but waits out rate limits and short outages. */
export async function callPatiently(request: Call): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call(request);
    } catch (error) {
      const { retryAfterMs } = error as CallError;
      if (retryAfterMs === undefined || retryAfterMs > LONGEST_PAUSE_MS || attempt === ATTEMPTS) throw error;
      await pause(retryAfterMs || FIRST_PAUSE_MS * 3 ** (attempt - 1), request.signal);
    }
  }
}

/** Waits without keeping the process alive. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> => sleep(ms, undefined, { signal, ref: false });

const lowerCased = (headers: Call["headers"] = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
