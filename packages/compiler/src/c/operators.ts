// Spellings that C and WGSL share.
import type { Op } from "../ir/index.js";

/** The infix operators. They are right only where the language's own rules for overflow, zero and shifts agree with the IR's. */
export const infixOperators: Readonly<Partial<Record<Op, string>>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  rem: "%",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  shr: ">>",
  lt: "<",
  le: "<=",
  eq: "==",
  ne: "!=",
};

/** The test and the increment of a counted loop: `i < n; i += 1`. */
export function loopClauses(index: string, end: string, step: number): string {
  return step > 0 ? `${index} < ${end}; ${index} += ${step}` : `${index} > ${end}; ${index} -= ${-step}`;
}
