// Parses names, numbers, strings and regular expressions.
import type { AnyNode } from "acorn";
import { decode, type Scanner } from "./scanner.js";

const regularExpression = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+\/\w*/y;

export function name(s: Scanner): AnyNode {
  const { start } = s;
  if (s.kind !== "name") s.fail();
  const text = decode(s.take());
  return s.node(text[0] === "#" ? "PrivateIdentifier" : "Identifier", start, { name: text.replace("#", "") });
}

function numberFields(raw: string): object {
  const digits = raw.replace(/_|n$/g, "");
  if (raw.endsWith("n")) return { value: BigInt(digits), bigint: String(BigInt(digits)) };
  return { value: /^0[0-7]+$/.test(digits) ? Number.parseInt(digits, 8) : Number(digits) };
}

/** The literal that stands here, if one does. */
export function literal(s: Scanner): AnyNode | undefined {
  const { start } = s;
  let raw = s.text;
  let fields: object;
  if (s.kind === "number") fields = numberFields(raw);
  else if (s.kind === "string") fields = { value: decode(raw.slice(1, -1)) };
  else if (s.is("true", "false", "null")) fields = { value: JSON.parse(raw) };
  else if (s.is("/", "/=")) {
    raw = s.match(regularExpression, start) || s.fail();
    const slash = raw.lastIndexOf("/");
    const [pattern, flags] = [raw.slice(1, slash), raw.slice(slash + 1)];
    fields = { value: new RegExp(pattern, flags), regex: { pattern, flags } };
  } else return undefined;
  s.seek(start + raw.length);
  return s.node("Literal", start, { ...fields, raw });
}
