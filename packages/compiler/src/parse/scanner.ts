// Cuts JavaScript into tokens, one at a time. Only the parser knows where a regular expression or a template's text
// starts, so it asks for those.
import type { AnyNode } from "acorn";

type Kind = "name" | "private" | "number" | "string" | "mark" | "end";

export interface Token {
  readonly kind: Kind;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly startsLine: boolean;
}

const gap = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const name = String.raw`(?:[$_\p{ID_Start}]|\\u(?:\{\w+\})?)(?:[$\u200c\u200d\p{ID_Continue}]|\\u(?:\{\w+\})?)*`;
const patterns: readonly (readonly [Kind, RegExp])[] = [
  ["number", /0[box]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[+-]?[\d_]+|n)?/iy],
  ["mark", /\.\.\.|=>|\?\.(?!\d)|\+\+|--|[=!]==|(?:>>>|<<|>>|\*\*|&&|\|\||\?\?|[-+*/%&|^<>=!])=?|[()[\]{};,.:?~`]/y],
  // Most names need none of Unicode's tables, which the engine is slow to load.
  ["name", /[\w$]+(?![\w$\\\x80-\uffff])/y],
  ["string", /"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'/y],
  ["name", /* @__PURE__ */ new RegExp(name, "uy")],
  ["private", /* @__PURE__ */ new RegExp(`#${name}`, "uy")],
  ["end", /$/y],
];

const controls: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const escapes = /\\(?:u\{(\w+)\}|u(\w{4})|x(\w\w)|([0-3][0-7]{0,2}|[4-7][0-7]?)|\r\n|(.)|[\s\S])/g;

/** What a name, or the inside of a string or a template, stands for. */
export function withoutEscapes(text: string): string {
  return text.replace(escapes, (_, braced?: string, four?: string, two?: string, octal?: string, plain = "") => {
    const hex = braced ?? four ?? two;
    if (hex) return String.fromCodePoint(Number.parseInt(hex, 16) || 0);
    return octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (controls[plain] ?? plain);
  });
}

export class Scanner {
  token: Token;
  lastEnd = 0;
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
    this.token = this.#scan(0);
  }

  /** Gives the token that it passes. */
  next(): Token {
    const { token } = this;
    this.resume(token.end);
    return token;
  }

  peek(token = this.token): Token {
    return this.#scan(token.end);
  }

  resume(position: number): void {
    this.lastEnd = position;
    this.token = this.#scan(position);
  }

  match(sticky: RegExp, position: number): RegExpExecArray {
    sticky.lastIndex = position;
    return sticky.exec(this.#source) ?? this.fail();
  }

  at(text: string): boolean {
    return this.token.text === text;
  }

  eat(text: string): boolean {
    const found = this.at(text);
    if (found) this.next();
    return found;
  }

  expect(text: string): void {
    if (!this.eat(text)) this.fail();
  }

  /** Items up to `close`, with commas between them and perhaps after the last. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.eat(close)) {
      items.push(item());
      if (!this.at(close)) this.expect(",");
    }
    return items;
  }

  /** A node that ends with the last token passed. */
  node(type: AnyNode["type"], start: number, fields?: object): AnyNode {
    return { type, start, end: this.lastEnd, ...fields } as AnyNode;
  }

  fail(): never {
    throw new SyntaxError(`Unexpected text after character ${this.lastEnd}.`);
  }

  #scan(position: number): Token {
    const [skipped] = this.match(gap, position);
    const start = position + skipped.length;
    for (const [kind, pattern] of patterns) {
      pattern.lastIndex = start;
      const text = pattern.exec(this.#source)?.[0];
      if (text === undefined) continue;
      return { kind, text, start, end: start + text.length, startsLine: /[\n\r\u2028\u2029]/.test(skipped) };
    }
    return this.fail();
  }
}
