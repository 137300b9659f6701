// Parses what a single token stands for, regular expressions and templates.
import type { AnyNode } from "acorn";
import { type Scanner, withoutEscapes } from "./scanner.js";

const regularExpression = /\/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/(\w*)/y;
const templateText = /((?:\\[\s\S]|\$(?!\{)|[^`\\$])*)(`|\$\{)/y;

export function identifier(s: Scanner): AnyNode {
  const { kind, text, start } = s.next();
  if (kind === "private") return s.node("PrivateIdentifier", start, { name: withoutEscapes(text.slice(1)) });
  return kind === "name" ? s.node("Identifier", start, { name: withoutEscapes(text) }) : s.fail();
}

function numberOf(text: string): number | bigint {
  const digits = text.replaceAll("_", "");
  if (digits.endsWith("n")) return BigInt(digits.slice(0, -1));
  return /^0[0-7]+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
}

/** A number, a string, `true`, `false` or `null`. */
export function literal(s: Scanner): AnyNode {
  const { kind, text, start } = s.next();
  if (kind === "string") return s.node("Literal", start, { value: withoutEscapes(text.slice(1, -1)) });
  return s.node("Literal", start, { value: kind === "number" ? numberOf(text) : JSON.parse(text) });
}

export function regularLiteral(s: Scanner): AnyNode {
  const { start } = s.token;
  const [text, pattern, flags] = s.match(regularExpression, start);
  s.resume(start + text.length);
  return s.node("Literal", start, { value: new RegExp(pattern, flags) });
}

export function template(s: Scanner, hole: () => AnyNode): AnyNode {
  const { start } = s.token;
  const [quasis, expressions]: AnyNode[][] = [[], []];
  for (;;) {
    // The token is the opening quote, or the brace that ends a hole.
    const from = s.token.end;
    const [text, raw, closer] = s.match(templateText, from);
    const value = { cooked: withoutEscapes(raw.replace(/\r\n?/g, "\n")) };
    quasis.push(s.node("TemplateElement", from, { end: from + raw.length, value, tail: closer === "`" }));
    s.resume(from + text.length);
    if (closer === "`") return s.node("TemplateLiteral", start, { expressions, quasis });
    expressions.push(hole());
    if (!s.at("}")) s.fail();
  }
}
