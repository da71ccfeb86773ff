/** Scripts for a parent and its children, which share one scripted model or fake host. */

export const task = (prompt, more = {}) => ({
  tool: "task",
  args: { description: prompt, prompt: `ROLE:${prompt}`, subagent_type: "general", ...more },
});

export const background = (prompt, more = {}) => task(prompt, { run_in_background: true, ...more });

/** The name that `task` gave the child that made this request, or "main". */
const roleOf = ({ body, prompt = JSON.stringify(body.messages.find(({ role }) => role === "user")) }) =>
  /ROLE:([\w-]+)/.exec(prompt)?.[1] ?? "main";

/** Gives each role a script of its own, whose last step repeats. Returns a function that lists a role's requests. */
export function cast(model, scripts) {
  model.script((request) => {
    const steps = scripts[roleOf(request)];
    const step = steps.length > 1 ? steps.shift() : steps[0];
    return typeof step === "function" ? step(request) : step;
  });
  return (role) => model.requests.filter((request) => roleOf(request) === role);
}

/** A reply that is given once `ready` resolves. */
export const after = (ready, reply) => async () => {
  await (typeof ready === "function" ? ready() : ready);
  return reply;
};

export const occurrences = (text, part) => text.split(part).length - 1;
