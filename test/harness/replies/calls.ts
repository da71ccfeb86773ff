/** Replies that are the same on every host. */

export const todos = (statuses) => ({
  tool: "todowrite",
  args: { todos: Object.entries(statuses).map(([content, status]) => ({ content, status, priority: "high" })) },
});

export const viaGateway = (tool, args = {}) => ({ tool: "belay", args: { tool, args } });

/** A reply that never comes. */
export const stall = () => new Promise(() => {});
