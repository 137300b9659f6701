// Turns a function's text into an ESTree syntax tree.
//
// The text comes from a function that the engine has already accepted, so nothing here validates it. That makes this a
// tenth of the size of a general parser, which would be a fifth of a browser's download. Tests hold it to acorn's trees.
import type { AnyNode } from "acorn";
import { expression } from "./expressions.js";
import { Scanner } from "./scanner.js";

/** Throws a SyntaxError at a token that fits nowhere, and a RangeError if the nesting overflows the stack. */
export function parseExpression(text: string): AnyNode {
  const scanner = new Scanner(text);
  const node = expression(scanner);
  return scanner.kind === "end" ? node : scanner.fail();
}
