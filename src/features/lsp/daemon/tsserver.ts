import type { Diagnostic, DiagnosticSeverity, Position } from "vscode-languageserver-protocol";
import type { Connection } from "./connection.ts";

export const TSSERVER_COMMAND = "typescript.tsserverRequest";

interface Place {
  line: number;
  offset: number;
}

interface Answer {
  body?: { start: Place; end: Place; text: string; code: number; category: string }[];
}

const SEVERITIES: Record<string, DiagnosticSeverity> = { error: 1, warning: 2, message: 3, suggestion: 4 };

const position = ({ line, offset }: Place): Position => ({ line: line - 1, character: offset - 1 });

/**
 * typescript-language-server cannot be pulled, and its pushes name no version and stop while a file stays clean.
 * The tsserver behind it answers exactly.
 */
export async function askTsserver(connection: Connection, file: string, signal?: AbortSignal): Promise<Diagnostic[]> {
  const ask = async (check: string): Promise<Diagnostic[]> => {
    const params = { command: TSSERVER_COMMAND, arguments: [check, { file }] };
    const answer = await connection.request<Answer | null>("workspace/executeCommand", params, signal);
    if (!answer?.body) throw new Error(`${connection.launch.id} gave no report`);
    return answer.body.map(({ start, end, text, code, category }) => ({
      range: { start: position(start), end: position(end) },
      message: text,
      code,
      severity: SEVERITIES[category],
    }));
  };
  return (await Promise.all(["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map(ask))).flat();
}
