import { type Content, textOf } from "../src/demo/wire/format.ts";

interface Message {
  role: string;
  content: Content;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatBody {
  messages: Message[];
  tools?: { function: { name: string; description: string; parameters: object } }[];
}

/** Shows requests as text, leaving out what an earlier request has shown. */
export class Transcript {
  private readonly conversations: { tools: string; messages: string[] }[] = [];
  private readonly shownTools = new Set<string>();

  show(number: number, { messages, tools = [] }: ChatBody): string {
    const now = { tools: JSON.stringify(tools), messages: messages.map(showMessage) };
    const index = this.conversations.findLastIndex(
      (before) =>
        before.tools === now.tools &&
        before.messages.length < now.messages.length &&
        before.messages.every((message, at) => message === now.messages[at]),
    );
    const before = this.conversations[index];
    if (before) {
      this.conversations[index] = now;
      const news = now.messages.slice(before.messages.length);
      return [`===== Request ${number}: conversation ${index + 1} goes on =====`, ...news].join("\n\n");
    }
    const heading = `===== Request ${number}: conversation ${this.conversations.push(now)} starts =====`;
    const definitions = tools.map(({ function: { name, description, parameters } }) => {
      const definition = `--- tool ${name} ---\n${description}\nArguments: ${JSON.stringify(parameters)}`;
      if (this.shownTools.has(definition)) return `--- tool ${name}: as shown before ---`;
      this.shownTools.add(definition);
      return definition;
    });
    return [heading, ...definitions, ...now.messages].join("\n\n");
  }
}

function showMessage({ role, content, tool_calls = [], tool_call_id }: Message): string {
  const calls = tool_calls.map(({ id, function: call }) => `${id}: ${call.name} ${call.arguments}`);
  const heading = `--- ${tool_call_id ? `result of ${tool_call_id}` : role} ---`;
  return [heading, textOf(content), ...calls].filter(Boolean).join("\n");
}
