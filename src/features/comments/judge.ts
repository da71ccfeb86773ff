import type { Comment } from "./comments.ts";
import { restatesCode } from "./restating.ts";

export type Fault = "stands in for omitted code" | "narrates the change" | "restates the code";

/** Past this, a comment explains something. */
const MAX_CHARACTERS = 120;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const DOC_COMMENT = /^(?:\/\*[*!]|\/\/[/!]|#[!'#]|---)/;
/** Go, C and shell document a declaration with a plain comment. */
const DECLARATION = anyOf(
  /^\s*(?:(?:export|default|pub(?:\(\w+\))?|async|abstract)\s+)*(?:func|function|fn|def|class|struct|enum|interface|trait|impl|type|typedef|package|template|namespace)\b/,
  /^\s*(?:public|protected|private|static|@\w|#\s*define)/,
  /^(?:var|export)\b|^[\w:*&<> ]+\([^;]*\)\s*\{\s*$/,
);
const LICENCE_OR_DIRECTIVE = anyOf(
  /copyright|licen[sc]e|spdx|\b(?:todo|fixme|xxx|hack|safety|note|warning)\b/,
  /^(?:@|[\w-]+:\S|\+build|eslint|biome|prettier|istanbul|[cv]8 |noqa|nolint|nosec|pylint|pyright|mypy|ruff|type:|fmt:|pragma|shellcheck|clang-|(?:end)?region|falls? ?thr)/,
);
const REASON = anyOf(
  /\b(?:because|since|so|otherwise|unless|until|but|due to|in case|in order|to (?:avoid|prevent|keep|allow|work|make|ensure|match))\b/,
  /\b(?:avoids?|prevents?|workaround|must|needs?|needed|required|cannot|can't|may|might|would|compat\w*|see)\b|https?:|#\d/,
  // A version or a standard ties the comment to something outside this change.
  /\b\d+\.\d+\.\d|\b(?:rfc|lwg|pep|jdk|cve|dr)[ -]?\d/,
);

const CODE =
  /(?:code|implementation|logic|methods?|functions?|imports?|file|class|component|content|tests?|cases|fields|props|handlers|routes|config\w*|body)/
    .source;
const OMISSION = anyOf(
  /^(?:\.{3}|…)$/,
  /^[[(]?(?:\.{3}|…).*\b(?:existing|rest of|remaining|other|previous|unchanged|same|more)\b/,
  new RegExp(
    `^[[(]?(?:keep )?(?:the )?(?:rest of|existing|remaining|other|previous|original)\\b.*\\b${CODE}\\b(?:\\W*\\.{3}| *…| (?:goes |go )?here|.*\\b(?:unchanged|the same|as before|as is|omitted))\\W*$`,
  ),
  new RegExp(`^(?:keep )?(?:the )?(?:rest of (?:the |your )?|existing )${CODE}\\W*$`),
  new RegExp(`^(?:add |insert |put )?(?:your |the |actual )?(?:\\w+ )?${CODE} (?:goes |go )?here\\W*$`),
  /\b(?:omitted|truncated|removed) for brevity|^(?:the )?rest (?:is |remains |stays )?(?:unchanged|the same)/,
);
const NARRATION = anyOf(
  /^(?:added|removed|refactored|renamed|replaced|switched|reverted):? (?!(?:in|by|on|when|if|after|before|at|with|later|to the|from the)\b)/,
  /^(?:changed|updated|modified|fixed|moved|simplified|improved|deleted)(?::| (?:to|from|the|this|it|an?|bug|typo|issue)\b)/,
  /^(?:changed|updated|modified|increased|decreased|reduced|bumped)(?: \S+){1,2} (?:to|from) /,
  /^(?:new|change|update|fix)(?::| -) /,
  /^(?:this |it |we )?now (?:uses|using|returns|supports|handles|accepts|includes|takes|calls|also)\b/,
  /^(?:previously|formerly|was:|used to be)|(?:^|[,(] ?)as (?:you )?(?:requested|asked)\W*$|\bper (?:your|the user's) request/,
);

/** What is wrong with a comment, if anything. In doubt, nothing is. */
export function faultOf(comment: Comment): Fault | undefined {
  const { source, text, code, isTrailing } = comment;
  if (text.length > MAX_CHARACTERS || DOC_COMMENT.test(source) || LICENCE_OR_DIRECTIVE.test(text)) return undefined;
  if (OMISSION.test(text)) return "stands in for omitted code";
  if (REASON.test(text)) return undefined;
  // Beside a condition, "removed last element" names the case.
  if (NARRATION.test(text) && !(isTrailing && /^(?:\} *)?(?:if|else|case)\b/.test(code))) return "narrates the change";
  const documents = !isTrailing && DECLARATION.test(code.slice(0, 200));
  return !documents && restatesCode(text, code) ? "restates the code" : undefined;
}
