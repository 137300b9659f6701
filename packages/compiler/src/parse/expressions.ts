// Parses expressions. A pattern is read as the expression that it looks like, and converted afterwards.
import type { AnyNode } from "acorn";
import { arrow, classDefinition, eatFunction, functionDefinition, property } from "./functions.js";
import { literal, name } from "./literals.js";
import { decode, type Scanner } from "./scanner.js";

/** Loosest first. */
const binaryOperators = "?? ||,&&,|,^,&,== != === !==,< > <= >= in instanceof,<< >> >>>,+ -,* / %,**".split(",");
const precedences = new Map(
  binaryOperators.flatMap((level, index) => level.split(" ").map((operator) => [operator, index + 1])),
);
const templateText = /(?:[^`\\$]+|\\[\s\S]|\$(?!\{))*/y;
const patternTypes: Record<string, string> = {
  ArrayExpression: "ArrayPattern",
  ObjectExpression: "ObjectPattern",
  AssignmentExpression: "AssignmentPattern",
  SpreadElement: "RestElement",
};

/** Converts in place. */
export function toPattern(node: AnyNode): AnyNode {
  if (node.type === "ArrayExpression") for (const element of node.elements) element && toPattern(element);
  else if (node.type === "ObjectExpression") node.properties.forEach(toPattern);
  else if (node.type === "Property") toPattern(node.value);
  else if (node.type === "SpreadElement") toPattern(node.argument);
  else if (node.type === "AssignmentExpression") delete (node as { operator?: string }).operator;
  return Object.assign(node, { type: patternTypes[node.type] ?? node.type });
}

/** An element of an array, or of a list of arguments or parameters. */
export function element(s: Scanner): AnyNode {
  const { start } = s;
  return s.eat("...") ? s.node("SpreadElement", start, { argument: assignment(s) }) : assignment(s);
}

export function expression(s: Scanner): AnyNode {
  const { start } = s;
  const expressions = [assignment(s)];
  while (s.eat(",")) expressions.push(assignment(s));
  return expressions.length > 1 ? s.node("SequenceExpression", start, { expressions }) : expressions[0];
}

/** An expression, and the mark that closes it. */
export function expressionBefore(s: Scanner, close: string): AnyNode {
  const inside = expression(s);
  s.expect(close);
  return inside;
}

/** Nothing continues an arrow function unless it is in brackets, where it would start later than `start`. */
const isBareArrow = (node: AnyNode, start: number): boolean =>
  node.type === "ArrowFunctionExpression" && node.start === start;

export function assignment(s: Scanner): AnyNode {
  const { start } = s;
  if (s.within.generator && s.eat("yield")) {
    const bare = s.onNewLine || s.is(")", "]", "}", ",", ";", ":");
    const delegate = !bare && s.eat("*");
    return s.node("YieldExpression", start, { delegate, argument: bare ? null : assignment(s) });
  }
  const left = binary(s, 0);
  if (s.eat("?")) {
    const consequent = expressionBefore(s, ":");
    return s.node("ConditionalExpression", start, { test: left, consequent, alternate: assignment(s) });
  }
  if (s.kind !== "mark" || !s.text.endsWith("=")) return left;
  return s.node("AssignmentExpression", start, { operator: s.take(), left: toPattern(left), right: assignment(s) });
}

/** Takes the operators that bind more tightly than `floor`. */
function binary(s: Scanner, floor: number): AnyNode {
  const { start } = s;
  let left = unary(s);
  for (;;) {
    const precedence = precedences.get(s.text) ?? 0;
    if (precedence <= floor || isBareArrow(left, start)) return left;
    const operator = s.take();
    const right = binary(s, operator === "**" ? precedence - 1 : precedence);
    left = s.node(precedence <= 2 ? "LogicalExpression" : "BinaryExpression", start, { left, operator, right });
  }
}

export function unary(s: Scanner): AnyNode {
  const { start } = s;
  if (s.within.async && s.eat("await")) return s.node("AwaitExpression", start, { argument: unary(s) });
  if (s.is("++", "--", "!", "~", "+", "-", "typeof", "void", "delete")) {
    const type = s.is("++", "--") ? "UpdateExpression" : "UnaryExpression";
    return s.node(type, start, { operator: s.take(), prefix: true, argument: unary(s) });
  }
  const argument = chain(s, true);
  if (!s.is("++", "--") || s.onNewLine) return argument;
  return s.node("UpdateExpression", start, { operator: s.take(), prefix: false, argument });
}

/** An operand and the members and calls that follow it. `new` stops at the first call, which is its own. */
function chain(s: Scanner, calls: boolean): AnyNode {
  const { start } = s;
  const mayBeArrow = s.is("async");
  let node = operand(s);
  let mayStop = false;
  while (!isBareArrow(node, start)) {
    const optional = s.eat("?.");
    mayStop ||= optional;
    if (calls && s.eat("(")) {
      const list = s.list(")", () => element(s));
      if (mayBeArrow && s.is("=>")) return arrow(s, start, list, true);
      node = s.node("CallExpression", start, { callee: node, arguments: list, optional });
    } else if (s.is("`")) {
      node = s.node("TaggedTemplateExpression", start, { tag: node, quasi: template(s, true) });
    } else {
      const computed = s.eat("[");
      if (!computed && !optional && !s.eat(".")) break;
      const property = computed ? expressionBefore(s, "]") : name(s);
      node = s.node("MemberExpression", start, { object: node, property, computed, optional });
    }
  }
  return mayStop ? s.node("ChainExpression", start, { expression: node }) : node;
}

/** A tagged template may hold escapes that mean nothing, so its text is left raw. */
function template(s: Scanner, tagged: boolean): AnyNode {
  const { start } = s;
  const expressions: AnyNode[] = [];
  const quasis: object[] = [];
  for (;;) {
    const from = s.start + 1;
    const text = s.match(templateText, from);
    const end = from + text.length;
    const tail = s.source[end] === "`";
    const raw = text.replace(/\r\n?/g, "\n");
    const value = { raw, cooked: tagged ? null : decode(raw) };
    quasis.push({ type: "TemplateElement", start: from, end, value, tail });
    s.seek(end + (tail ? 1 : 2));
    if (tail) return s.node("TemplateLiteral", start, { expressions, quasis });
    expressions.push(expression(s));
    if (!s.is("}")) s.fail();
  }
}

/** Brackets hold an expression, or an arrow function's parameters. */
function bracketed(s: Scanner, start: number): AnyNode {
  const first = s.start;
  let end = first;
  const expressions = s.list(")", () => {
    const item = element(s);
    end = s.lastEnd;
    return item;
  });
  if (s.is("=>")) return arrow(s, start, expressions, false);
  if (expressions.length > 1) return s.node("SequenceExpression", first, { end, expressions });
  return expressions[0] ?? s.fail();
}

export function operand(s: Scanner): AnyNode {
  const { start } = s;
  const constant = literal(s);
  if (constant) return constant;
  if (s.eat("(")) return bracketed(s, start);
  if (s.eat("[")) {
    return s.node("ArrayExpression", start, { elements: s.list("]", () => (s.is(",") ? null : element(s))) });
  }
  if (s.eat("{")) {
    const properties = s.list("}", () => (s.is("...") ? element(s) : property(s)));
    return s.node("ObjectExpression", start, { properties });
  }
  if (s.is("`")) return template(s, false);
  if (s.eat("this")) return s.node("ThisExpression", start);
  if (s.eat("super")) return s.node("Super", start);
  if (s.is("class")) return classDefinition(s, "ClassExpression");
  const kind = eatFunction(s);
  if (kind) return functionDefinition(s, "FunctionExpression", start, kind);
  if (s.is("new", "import")) return construction(s);
  const async = s.eatBefore("async", () => s.kind === "name" && !s.onNewLine && !s.is("in", "instanceof"));
  const id = name(s);
  return s.is("=>") ? arrow(s, start, [id], async) : id;
}

/** `new C(…)`, `new.target`, `import(…)` and `import.meta`. */
function construction(s: Scanner): AnyNode {
  const { start } = s;
  const isNew = s.is("new");
  const meta = name(s);
  if (s.eat(".")) return s.node("MetaProperty", start, { meta, property: name(s) });
  const callee = isNew && chain(s, false);
  const list = s.eat("(") ? s.list(")", () => element(s)) : [];
  if (isNew) return s.node("NewExpression", start, { callee, arguments: list });
  return s.node("ImportExpression", start, { source: list[0], options: list[1] ?? null });
}
