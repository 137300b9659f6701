// Parses statements.
import type { AnyNode } from "acorn";
import { assignment, enclosed, expression, primary } from "./expressions.js";
import { classOf, functionOf } from "./functions.js";
import type { Parser } from "./index.js";
import { identifier } from "./literals.js";
import { asPattern } from "./patterns.js";

/** Up to and past a closing brace. */
export function statements(p: Parser): AnyNode[] {
  const body: AnyNode[] = [];
  while (!p.eat("}")) body.push(statement(p));
  return body;
}

export function block(p: Parser): AnyNode {
  const { start } = p.token;
  p.expect("{");
  return p.node("BlockStatement", start, { body: statements(p) });
}

/** `let` and `using` are also names. */
function atDeclaration(p: Parser): boolean {
  const first = p.at("await") ? p.peek() : p.token;
  if (!/^(?:let|using)$/.test(first.text)) return p.at("var") || p.at("const");
  const { kind, text, startsLine } = p.peek(first);
  const isName = kind === "name" && text !== "in" && text !== "instanceof";
  return first.text === "let" ? isName || text === "[" || text === "{" : isName && text !== "of" && !startsLine;
}

function declaration(p: Parser, inHead: boolean): AnyNode {
  const { start } = p.token;
  const kind = (p.eat("await") ? "await " : "") + p.next().text;
  const declarations: AnyNode[] = [];
  do {
    const from = p.token.start;
    const id = asPattern(primary(p));
    declarations.push(p.node("VariableDeclarator", from, { id, init: p.eat("=") ? assignment(p, inHead) : null }));
  } while (p.eat(","));
  if (!inHead) p.endStatement();
  return p.node("VariableDeclaration", start, { declarations, kind });
}

function forStatement(p: Parser, start: number): AnyNode {
  const awaits = p.eat("await");
  p.expect("(");
  const upTo = (mark: string): AnyNode | null => {
    const part = p.at(mark) ? null : expression(p);
    p.expect(mark);
    return part;
  };
  const init = p.at(";") ? null : atDeclaration(p) ? declaration(p, true) : expression(p, true);
  const word = p.next().text;
  if (word === ";")
    return p.node("ForStatement", start, { init, test: upTo(";"), update: upTo(")"), body: statement(p) });
  const fields = { left: init && asPattern(init), right: upTo(")"), body: statement(p) };
  return word === "in"
    ? p.node("ForInStatement", start, fields)
    : p.node("ForOfStatement", start, { await: awaits, ...fields });
}

function switchStatement(p: Parser, start: number): AnyNode {
  const discriminant = enclosed(p, "()");
  const cases: AnyNode[] = [];
  p.expect("{");
  while (!p.eat("}")) {
    const { start: from, text } = p.next();
    const test = text === "case" ? expression(p) : null;
    p.expect(":");
    const consequent: AnyNode[] = [];
    while (!p.at("case") && !p.at("default") && !p.at("}")) consequent.push(statement(p));
    cases.push(p.node("SwitchCase", from, { consequent, test }));
  }
  return p.node("SwitchStatement", start, { discriminant, cases });
}

function tryStatement(p: Parser, start: number): AnyNode {
  const tried = block(p);
  const from = p.token.start;
  const handler = p.eat("catch")
    ? p.node("CatchClause", from, { param: p.at("(") ? asPattern(enclosed(p, "()")) : null, body: block(p) })
    : null;
  return p.node("TryStatement", start, { block: tried, handler, finalizer: p.eat("finally") ? block(p) : null });
}

function statement(p: Parser): AnyNode {
  const { start, text, kind } = p.token;
  const ended = (type: AnyNode["type"], fields?: object): AnyNode => {
    p.endStatement();
    return p.node(type, start, fields);
  };
  if (p.at("{")) return block(p);
  if (p.atFunction()) return functionOf(p, "FunctionDeclaration");
  if (p.at("class")) return classOf(p, "ClassDeclaration");
  if (atDeclaration(p)) return declaration(p, false);
  if (p.eat(";")) return p.node("EmptyStatement", start);
  if (p.eat("for")) return forStatement(p, start);
  if (p.eat("switch")) return switchStatement(p, start);
  if (p.eat("try")) return tryStatement(p, start);
  if (p.eat("while")) return p.node("WhileStatement", start, { test: enclosed(p, "()"), body: statement(p) });
  if (p.eat("with")) return p.node("WithStatement", start, { object: enclosed(p, "()"), body: statement(p) });
  if (p.eat("if")) {
    const [test, consequent] = [enclosed(p, "()"), statement(p)];
    return p.node("IfStatement", start, { test, consequent, alternate: p.eat("else") ? statement(p) : null });
  }
  if (p.eat("do")) {
    const body = statement(p);
    p.expect("while");
    const test = enclosed(p, "()");
    p.eat(";");
    return p.node("DoWhileStatement", start, { body, test });
  }
  if (p.eat("return")) return ended("ReturnStatement", { argument: p.atEnd() ? null : expression(p) });
  if (p.eat("throw")) return ended("ThrowStatement", { argument: expression(p) });
  if (p.eat("debugger")) return ended("DebuggerStatement");
  if (p.eat("break") || p.eat("continue"))
    return ended(text === "break" ? "BreakStatement" : "ContinueStatement", {
      label: p.atEnd() ? null : identifier(p),
    });
  const first = expression(p);
  if (kind === "name" && p.eat(":")) return p.node("LabeledStatement", start, { body: statement(p), label: first });
  return ended("ExpressionStatement", { expression: first });
}
