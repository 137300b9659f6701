// Parses functions, and the members of objects and classes.
import type { AnyNode } from "acorn";
import { assignment, chain, enclosed, item, items } from "./expressions.js";
import type { Flavour, Parser } from "./index.js";
import { identifier, literal } from "./literals.js";
import { asPattern } from "./patterns.js";
import { block, statements } from "./statements.js";

function inside<T>(p: Parser, flavour: Flavour, read: () => T): T {
  const outer = p.within;
  p.within = flavour;
  const result = read();
  p.within = outer;
  return result;
}

/** `head` is what stood before the arrow: a name, a sequence, or a call of `async`. */
export function arrow(p: Parser, start: number, head: AnyNode, inHead: boolean): AnyNode {
  p.next();
  const async = head.type === "CallExpression";
  const list: AnyNode[] = async ? head.arguments : head.type === "SequenceExpression" ? head.expressions : [head];
  const flavour = { async, generator: false };
  const expression = !p.at("{");
  const body = inside(p, flavour, () => (expression ? assignment(p, inHead) : block(p)));
  const params = list.map(asPattern);
  return p.node("ArrowFunctionExpression", start, { id: null, ...flavour, expression, params, body });
}

function callable(p: Parser, type: AnyNode["type"], start: number, flavour: Flavour, id: AnyNode | null): AnyNode {
  p.expect("(");
  const params = inside(p, flavour, () => items(p, ")")).map(asPattern);
  return p.node(type, start, { id, ...flavour, expression: false, params, body: inside(p, flavour, () => block(p)) });
}

export function functionOf(p: Parser, type: "FunctionExpression" | "FunctionDeclaration"): AnyNode {
  const { start } = p.token;
  const async = p.eat("async");
  p.next();
  return callable(p, type, start, { async, generator: p.eat("*") }, p.at("(") ? null : identifier(p));
}

/** Such a word may also be a member's name. */
const modifier = (p: Parser, word: string): boolean => p.at(word) && !/^[(:,}=;]$/.test(p.peek().text) && p.eat(word);

interface Member {
  readonly key: AnyNode;
  readonly computed: boolean;
  readonly accessor: string | undefined;
  readonly method: AnyNode | undefined;
}

function member(p: Parser): Member {
  const accessor = ["get", "set"].find((word) => modifier(p, word));
  const flavour = { async: modifier(p, "async"), generator: p.eat("*") };
  const computed = p.at("[");
  const key = computed ? enclosed(p, "[]") : /number|string/.test(p.token.kind) ? literal(p) : identifier(p);
  const method = p.at("(") ? callable(p, "FunctionExpression", p.token.start, flavour, null) : undefined;
  return { key, computed, accessor, method };
}

export function property(p: Parser): AnyNode {
  if (p.at("...")) return item(p);
  const { start } = p.token;
  const { key, computed, accessor, method } = member(p);
  const shorthand = !method && !p.eat(":");
  let value = method ?? (shorthand ? { ...key } : assignment(p));
  if (shorthand && p.eat("=")) value = p.node("AssignmentPattern", start, { left: value, right: assignment(p) });
  const fields = { method: Boolean(method && !accessor), shorthand, computed, key, value, kind: accessor ?? "init" };
  return p.node("Property", start, fields);
}

function classMember(p: Parser): AnyNode {
  const { start } = p.token;
  const isStatic = modifier(p, "static");
  if (p.eat("{")) return p.node("StaticBlock", start, { body: statements(p) });
  const { key, computed, accessor, method } = member(p);
  const fields = { static: isStatic, computed, key, value: method ?? (p.eat("=") ? assignment(p) : null) };
  if (!method) {
    p.endStatement();
    return p.node("PropertyDefinition", start, fields);
  }
  const constructs = !isStatic && !computed && key.type === "Identifier" && key.name === "constructor";
  return p.node("MethodDefinition", start, { ...fields, kind: accessor ?? (constructs ? "constructor" : "method") });
}

export function classOf(p: Parser, type: "ClassExpression" | "ClassDeclaration"): AnyNode {
  const { start } = p.next();
  const id = p.at("{") || p.at("extends") ? null : identifier(p);
  const superClass = p.eat("extends") ? chain(p) : null;
  const opening = p.next().start;
  const body: AnyNode[] = [];
  while (!p.eat("}")) if (!p.eat(";")) body.push(classMember(p));
  return p.node(type, start, { id, superClass, body: p.node("ClassBody", opening, { body }) });
}
