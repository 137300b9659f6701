// Parses expressions, by precedence.
import type { AnyNode } from "acorn";
import { arrow, classOf, functionOf, property } from "./functions.js";
import type { Parser } from "./index.js";
import { identifier, literal, regularLiteral, template } from "./literals.js";
import { asPattern } from "./patterns.js";

const levels = "??,||,&&,|,^,&,== != === !==,< > <= >= in instanceof,<< >> >>>,+ -,* / %,**";
const precedence = /* @__PURE__ */ new Map(
  levels.split(",").flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank] as const)),
);
const assigning = /^(?:>>>|<<|>>|\*\*|&&|\|\||\?\?|[-+*/%&|^])?=$/;
const prefix = /^(?:[-+!~]|\+\+|--|typeof|void|delete)$/;

/** `inHead` is for the start of a `for` statement, where `in` is no operator. */
export function expression(p: Parser, inHead = false): AnyNode {
  const { start } = p.token;
  const expressions = [assignment(p, inHead)];
  while (p.eat(",")) expressions.push(assignment(p, inHead));
  return expressions.length > 1 ? p.node("SequenceExpression", start, { expressions }) : expressions[0];
}

export function assignment(p: Parser, inHead = false): AnyNode {
  const { start } = p.token;
  if (p.within.generator && p.eat("yield")) {
    const isBare = p.token.startsLine || /^[)\]},;:]$/.test(p.token.text);
    const delegate = !isBare && p.eat("*");
    return p.node("YieldExpression", start, { delegate, argument: isBare ? null : assignment(p, inHead) });
  }
  const left = binary(p, 0, inHead);
  if (p.at("=>")) return arrow(p, start, left, inHead);
  if (p.eat("?")) {
    const consequent = assignment(p);
    p.expect(":");
    return p.node("ConditionalExpression", start, { test: left, consequent, alternate: assignment(p, inHead) });
  }
  if (!assigning.test(p.token.text)) return left;
  const operator = p.next().text;
  return p.node("AssignmentExpression", start, { operator, left: asPattern(left), right: assignment(p, inHead) });
}

function binary(p: Parser, lowest: number, inHead: boolean): AnyNode {
  const { start } = p.token;
  for (let left = unary(p); ; ) {
    const operator = p.token.text;
    const rank = precedence.get(operator) ?? -1;
    if (rank < lowest || (inHead && operator === "in")) return left;
    p.next();
    const right = binary(p, operator === "**" ? rank : rank + 1, inHead);
    left = p.node(rank < 3 ? "LogicalExpression" : "BinaryExpression", start, { left, operator, right });
  }
}

function unary(p: Parser): AnyNode {
  const { start, text } = p.token;
  const counts = (): boolean => p.at("++") || p.at("--");
  if (p.within.async && p.eat("await")) return p.node("AwaitExpression", start, { argument: unary(p) });
  if (prefix.test(text)) {
    const type = counts() ? "UpdateExpression" : "UnaryExpression";
    return p.node(type, start, { operator: p.next().text, prefix: true, argument: unary(p) });
  }
  const argument = chain(p);
  if (!counts() || p.token.startsLine) return argument;
  return p.node("UpdateExpression", start, { operator: p.next().text, prefix: false, argument });
}

/** A primary expression with its members and calls. The class of a `new` takes no calls. */
export function chain(p: Parser, takesCalls = true): AnyNode {
  const { start } = p.token;
  let isOptional = false;
  for (let object = primary(p); ; ) {
    const optional = p.eat("?.");
    isOptional ||= optional;
    if (takesCalls && p.eat("(")) {
      object = p.node("CallExpression", start, { callee: object, arguments: items(p, ")"), optional });
    } else if (p.at("[")) {
      object = p.node("MemberExpression", start, { object, property: enclosed(p, "[]"), computed: true, optional });
    } else if (optional || p.eat(".")) {
      object = p.node("MemberExpression", start, { object, property: identifier(p), computed: false, optional });
    } else if (p.at("`")) {
      object = p.node("TaggedTemplateExpression", start, { tag: object, quasi: primary(p) });
    } else return isOptional ? p.node("ChainExpression", start, { expression: object }) : object;
  }
}

export function enclosed(p: Parser, [open, close]: string): AnyNode {
  p.expect(open);
  const inside = expression(p);
  p.expect(close);
  return inside;
}

export function item(p: Parser): AnyNode {
  const { start } = p.token;
  return p.eat("...") ? p.node("SpreadElement", start, { argument: assignment(p) }) : assignment(p);
}

export const items = (p: Parser, close: string): AnyNode[] => p.list(close, () => item(p));

export function primary(p: Parser): AnyNode {
  const { kind, text, start } = p.token;
  if (kind === "number" || kind === "string" || /^(?:true|false|null)$/.test(text)) return literal(p);
  if (p.at("/") || p.at("/=")) return regularLiteral(p);
  if (p.at("`")) return template(p, () => expression(p));
  if (p.atFunction()) return functionOf(p, "FunctionExpression");
  if (p.at("class")) return classOf(p, "ClassExpression");
  if (p.eat("this")) return p.node("ThisExpression", start);
  if (p.eat("super")) return p.node("Super", start);
  if (p.eat("(")) return parenthesised(p);
  if (p.eat("["))
    return p.node("ArrayExpression", start, { elements: p.list("]", () => (p.at(",") ? null : item(p))) });
  if (p.eat("{")) return p.node("ObjectExpression", start, { properties: p.list("}", () => property(p)) });

  const name = identifier(p);
  if ((text === "new" || text === "import") && p.eat("."))
    return p.node("MetaProperty", start, { meta: name, property: identifier(p) });
  if (text === "new")
    return p.node("NewExpression", start, { callee: chain(p, false), arguments: p.eat("(") ? items(p, ")") : [] });
  if (text === "import" && p.eat("(")) {
    const [source, options = null] = items(p, ")");
    return p.node("ImportExpression", start, { source, options });
  }
  // As a call, `async x =>` has the shape of `async (x) =>`.
  if (text === "async" && p.token.kind === "name" && !p.token.startsLine && p.peek().text === "=>")
    return p.node("CallExpression", start, { arguments: [identifier(p)] });
  return name;
}

/** Before an arrow, it is a sequence of any length. */
function parenthesised(p: Parser): AnyNode {
  const first = p.token.start;
  let end = first;
  const expressions = p.list(")", () => {
    const next = item(p);
    // Not the item's own end, which may lie inside parentheses.
    end = p.lastEnd;
    return next;
  });
  if (expressions.length === 1 && !p.at("=>")) return expressions[0];
  return p.node("SequenceExpression", first, { end, expressions });
}
