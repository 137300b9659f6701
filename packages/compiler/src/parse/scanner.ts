// Reads a function's text one token at a time, and stamps syntax nodes with their place.
import type { AnyNode } from "acorn";

const space = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
const lineBreak = /[\n\r\u2028\u2029]/;
const tokenForms = {
  number: /(?:0[xob][\da-f_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[+-]?[\d_]+)?)n?/iy,
  name: /#?(?:[\p{ID_Continue}$\u200c\u200d]+|\\u(?:\{\w+\})?)+/uy,
  string: /"(?:[^"\\]+|\\[\s\S])*"?|'(?:[^'\\]+|\\[\s\S])*'?/y,
  mark: /\.\.\.|=>|\?\.(?!\d)|\+\+|--|(?:>>>?|<<|\*\*|&&|\|\||\?\?|[=!]=|[-+*/%&|^<>!])=?|[\s\S]/y,
} as const;

type TokenKind = keyof typeof tokenForms | "end";
const tokenKinds = Object.keys(tokenForms) as (keyof typeof tokenForms)[];

const escapes = /\\(?:x(..)|u\{(\w+)\}|u(.{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|[\s\S]))/g;
const controls: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** The value of a string's, a template's or a name's text. */
export function decode(text: string): string {
  return text.replace(escapes, (_, byte, point, unit, octal, other) => {
    if (other) return lineBreak.test(other) ? "" : (controls[other] ?? other);
    return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? point ?? unit, 16));
  });
}

export class Scanner {
  kind: TokenKind = "end";
  /** The token as written, so that no string or escaped name passes for a keyword. */
  text = "";
  start = 0;
  /** Where the token before this one ends. */
  lastEnd = 0;
  /** Whether the function being read makes operators of `await` and `yield`. */
  within = { async: false, generator: false };

  constructor(readonly source: string) {
    this.seek(0);
  }

  /** What a sticky pattern matches at an offset, or "". */
  match(pattern: RegExp, offset: number): string {
    pattern.lastIndex = offset;
    return pattern.exec(this.source)?.[0] ?? "";
  }

  /** Moves to the first token from `offset` on. */
  seek(offset: number): void {
    this.lastEnd = offset;
    this.start = offset + this.match(space, offset).length;
    for (const kind of tokenKinds) {
      this.kind = kind;
      this.text = this.match(tokenForms[kind], this.start);
      if (this.text) return;
    }
    this.kind = "end";
  }

  get onNewLine(): boolean {
    return lineBreak.test(this.source.slice(this.lastEnd, this.start));
  }

  /** Passes this token, and gives its text. */
  take(): string {
    const { text } = this;
    this.seek(this.start + text.length);
    return text;
  }

  is(...texts: string[]): boolean {
    return texts.includes(this.text);
  }

  eat(text: string): boolean {
    return this.text === text && this.take() !== "";
  }

  expect(text: string): void {
    if (!this.eat(text)) this.fail();
  }

  /** Passes this token only if it is `word` and `follows` then holds: a word such as `async` can also be a name. */
  eatBefore(word: string, follows: () => boolean): boolean {
    const { lastEnd } = this;
    if (this.eat(word) && follows()) return true;
    if (this.lastEnd !== lastEnd) this.seek(lastEnd);
    return false;
  }

  /** Items with commas between them, up to and past `close`. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.eat(close)) {
      items.push(item());
      if (!this.is(close)) this.expect(",");
    }
    return items;
  }

  /** A node that runs from `start` to the last token passed. */
  node(type: AnyNode["type"], start: number, fields?: object): AnyNode {
    return { type, start, end: this.lastEnd, ...fields } as AnyNode;
  }

  fail(): never {
    throw new SyntaxError(`Unexpected "${this.text}" at ${this.start}`);
  }
}
