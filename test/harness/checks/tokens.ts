import { countTokens } from "gpt-tokenizer";

/** The size of a request in o200k tokens: the text of all its messages and the JSON of its tool list. */
export const tokensOf = ({ text, body }) => countTokens(text) + countTokens(JSON.stringify(body.tools));

export const FIRST_REQUEST_LIMITS = { "opencode-1": 5100, "opencode-2": 5500 };
