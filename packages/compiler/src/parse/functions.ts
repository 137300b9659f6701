// Parses functions, and the objects and classes that hold them as members.
import type { AnyNode } from "acorn";
import { assignment, element, expressionBefore, toPattern, unary } from "./expressions.js";
import { literal, name } from "./literals.js";
import type { Scanner } from "./scanner.js";
import { block, statements } from "./statements.js";

type FunctionKind = Scanner["within"];

function inside(s: Scanner, kind: FunctionKind, read: () => object): object {
  const outer = s.within;
  s.within = kind;
  const fields = read();
  s.within = outer;
  return { id: null, expression: false, ...kind, ...fields };
}

function body(s: Scanner): AnyNode {
  const node = block(s) as AnyNode & { type: "BlockStatement" };
  for (const first of node.body) {
    if (first.type !== "ExpressionStatement" || first.expression.type !== "Literal") break;
    if (!`"'`.includes(s.source[first.start])) break;
    first.directive = first.expression.raw?.slice(1, -1);
  }
  return node;
}

function parametersAndBody(s: Scanner, kind: FunctionKind): object {
  s.expect("(");
  return inside(s, kind, () => ({ params: s.list(")", () => toPattern(element(s))), body: body(s) }));
}

export function arrow(s: Scanner, start: number, parameters: AnyNode[], async: boolean): AnyNode {
  s.expect("=>");
  const expression = !s.is("{");
  const read = (): object => ({
    expression,
    params: parameters.map(toPattern),
    body: expression ? assignment(s) : body(s),
  });
  return s.node("ArrowFunctionExpression", start, inside(s, { async, generator: false }, read));
}

/** Passes the words that open a function, if they stand here. */
export function eatFunction(s: Scanner): FunctionKind | undefined {
  const async = s.eatBefore("async", () => s.is("function") && !s.onNewLine);
  return s.eat("function") ? { async, generator: s.eat("*") } : undefined;
}

export function functionDefinition(s: Scanner, type: AnyNode["type"], start: number, kind: FunctionKind): AnyNode {
  const id = s.is("(") ? null : name(s);
  return s.node(type, start, { ...parametersAndBody(s, kind), id });
}

/** A modifier such as `get` is the member's own name unless another name follows. */
function eatModifier(s: Scanner, word: string): boolean {
  const startsName = (): boolean => s.kind !== "mark" || s.is("[") || (s.is("*") && !/^[gs]et$/.test(word));
  return s.eatBefore(word, () => startsName() && !(word === "async" && s.onNewLine));
}

interface Member {
  readonly computed: boolean;
  readonly key: AnyNode;
  readonly accessor: string | undefined;
  /** A method's or an accessor's function. */
  readonly value: AnyNode | undefined;
}

function member(s: Scanner): Member {
  const kind = { async: eatModifier(s, "async"), generator: s.eat("*") };
  const accessor = ["get", "set"].find((word) => eatModifier(s, word));
  const computed = s.eat("[");
  const key = computed ? expressionBefore(s, "]") : s.kind === "name" ? name(s) : (literal(s) ?? s.fail());
  const value = s.is("(") ? s.node("FunctionExpression", s.start, parametersAndBody(s, kind)) : undefined;
  return { computed, key, accessor, value };
}

export function property(s: Scanner): AnyNode {
  const { start } = s;
  const { accessor, value, ...head } = member(s);
  const shorthand = !value && !s.eat(":");
  const fields = { method: Boolean(value) && !accessor, shorthand, ...head, kind: accessor ?? "init" };
  if (!shorthand) return s.node("Property", start, { ...fields, value: value ?? assignment(s) });
  const left = { ...head.key };
  const target = s.eat("=") ? s.node("AssignmentPattern", start, { left, right: assignment(s) }) : left;
  return s.node("Property", start, { ...fields, value: target });
}

function classMember(s: Scanner): AnyNode {
  const { start } = s;
  if (s.eatBefore("static", () => s.eat("{"))) return s.node("StaticBlock", start, { body: statements(s) });
  const isStatic = eatModifier(s, "static");
  const { accessor, value, ...head } = member(s);
  if (value) {
    const { key, computed } = head;
    const text = key.type === "Identifier" ? key.name : key.type === "Literal" && key.value;
    const kind = accessor ?? (text === "constructor" && !computed && !isStatic ? text : "method");
    return s.node("MethodDefinition", start, { static: isStatic, ...head, kind, value });
  }
  const initial = s.eat("=") ? assignment(s) : null;
  s.eat(";");
  return s.node("PropertyDefinition", start, { static: isStatic, ...head, value: initial });
}

export function classDefinition(s: Scanner, type: AnyNode["type"]): AnyNode {
  const { start } = s;
  s.take();
  const id = s.is("extends", "{") ? null : name(s);
  const superClass = s.eat("extends") ? unary(s) : null;
  const open = s.start;
  const members: AnyNode[] = [];
  s.expect("{");
  while (!s.eat("}")) if (!s.eat(";")) members.push(classMember(s));
  return s.node(type, start, { id, superClass, body: s.node("ClassBody", open, { body: members }) });
}
