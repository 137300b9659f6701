// Parses a function's text into the trees that acorn makes, which would be a fifth of a browser's bundle.
// The engine has accepted that text already, so this checks only enough to tell a function from a method or a built-in.
import type { AnyNode } from "acorn";
import { expression } from "./expressions.js";
import { Scanner } from "./scanner.js";

/** Of the function being parsed: whether `await` and `yield` are operators. */
export interface Flavour {
  readonly async: boolean;
  readonly generator: boolean;
}

export class Parser extends Scanner {
  within: Flavour = { async: false, generator: false };

  atFunction(): boolean {
    const next = this.at("async") && this.peek();
    return next ? next.text === "function" && !next.startsLine : this.at("function");
  }

  /** Whether a statement may end here. */
  atEnd(): boolean {
    return this.token.startsLine || this.at(";") || this.at("}");
  }

  endStatement(): void {
    if (!this.atEnd()) this.fail();
    this.eat(";");
  }
}

/** The expression that `text` starts with, or a SyntaxError. */
export function parseExpression(text: string): AnyNode {
  return expression(new Parser(text));
}
