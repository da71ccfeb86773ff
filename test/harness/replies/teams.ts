/** Replies for a lead and its members. Each finds the team's id in its own request. */

const teamIdIn = ({ text }) => text.match(/team-[0-9a-f]{8}/g).at(-1);

export const member = (name, more = {}) => ({ name, category: "quick", prompt: `ROLE:${name}`, ...more });

export const createTeam = (...members) => ({
  tool: "team_create",
  args: { inline_spec: { members: members.map((each) => (typeof each === "string" ? member(each) : each)) } },
});

export const teamCall =
  (tool, args = {}) =>
  (request) => ({ tool: `team_${tool}`, args: { teamRunId: teamIdIn(request), ...args } });

export const mail = (to, body) => teamCall("send_message", { to, body });

export const claim = (taskId, status = "claimed") => teamCall("task_update", { taskId: String(taskId), status });

export const together =
  (...calls) =>
  (request) => ({ calls: calls.map((call) => call(request)) });
