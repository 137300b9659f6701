// Parses statements.
import type { AnyNode } from "acorn";
import { assignment, expression, expressionBefore, operand, toPattern, unary } from "./expressions.js";
import { classDefinition, eatFunction, functionDefinition } from "./functions.js";
import { name } from "./literals.js";
import type { Scanner } from "./scanner.js";

/** The statements up to and past a closing brace. */
export function statements(s: Scanner): AnyNode[] {
  const list: AnyNode[] = [];
  while (!s.eat("}")) list.push(statement(s));
  return list;
}

export function block(s: Scanner): AnyNode {
  const { start } = s;
  s.expect("{");
  return s.node("BlockStatement", start, { body: statements(s) });
}

const atEnd = (s: Scanner): boolean => s.is(";", "}") || s.onNewLine;

/** A statement that ends at a semicolon, or where one may be left out. */
function ended(s: Scanner, type: AnyNode["type"], start: number, fields?: object): AnyNode {
  if (!atEnd(s)) s.fail();
  s.eat(";");
  return s.node(type, start, fields);
}

function condition(s: Scanner): AnyNode {
  s.expect("(");
  return expressionBefore(s, ")");
}

/** Passes the words that open a declaration, and gives them. `let` and `using` can also be names. */
function declarationKind(s: Scanner): string | undefined {
  const declares = (): boolean => s.kind === "name" && !s.is("in", "instanceof");
  const eatUsing = (): boolean => s.eatBefore("using", () => declares() && !s.onNewLine && !s.is("of"));
  if (s.is("var", "const")) return s.take();
  if (s.eatBefore("let", () => declares() || s.is("[", "{"))) return "let";
  if (s.eatBefore("await", eatUsing)) return "await using";
  return eatUsing() ? "using" : undefined;
}

function declaration(s: Scanner): object | undefined {
  const kind = declarationKind(s);
  if (!kind) return undefined;
  const declarations: AnyNode[] = [];
  do {
    const { start } = s;
    const id = toPattern(operand(s));
    declarations.push(s.node("VariableDeclarator", start, { id, init: s.eat("=") ? assignment(s) : null }));
  } while (s.eat(","));
  return { declarations, kind };
}

function forStatement(s: Scanner, start: number): AnyNode {
  const awaits = s.eat("await");
  s.expect("(");
  const { start: first, lastEnd: open } = s;
  const declared = declaration(s);
  let init = declared ? s.node("VariableDeclaration", first, declared) : s.is(";") ? null : unary(s);
  if (init && s.is("in", "of")) {
    const isOf = s.take() === "of";
    const fields = { left: toPattern(init), right: expressionBefore(s, ")"), body: statement(s) };
    return isOf
      ? s.node("ForOfStatement", start, { await: awaits, ...fields })
      : s.node("ForInStatement", start, fields);
  }
  // What was read as a possible target only begins an expression.
  if (init && !declared) {
    s.seek(open);
    init = expression(s);
  }
  s.expect(";");
  const test = s.eat(";") ? null : expressionBefore(s, ";");
  const update = s.eat(")") ? null : expressionBefore(s, ")");
  return s.node("ForStatement", start, { init, test, update, body: statement(s) });
}

function switchStatement(s: Scanner, start: number): AnyNode {
  const discriminant = condition(s);
  const cases: AnyNode[] = [];
  s.expect("{");
  while (!s.eat("}")) {
    const clause = s.start;
    const test = s.take() === "case" ? expression(s) : null;
    const consequent: AnyNode[] = [];
    s.expect(":");
    while (!s.is("case", "default", "}")) consequent.push(statement(s));
    cases.push(s.node("SwitchCase", clause, { test, consequent }));
  }
  return s.node("SwitchStatement", start, { discriminant, cases });
}

function tryStatement(s: Scanner, start: number): AnyNode {
  const tried = block(s);
  const clause = s.start;
  const handler = s.eat("catch")
    ? s.node("CatchClause", clause, { param: s.is("(") ? toPattern(condition(s)) : null, body: block(s) })
    : null;
  return s.node("TryStatement", start, { block: tried, handler, finalizer: s.eat("finally") ? block(s) : null });
}

function statement(s: Scanner): AnyNode {
  const { start } = s;
  if (s.is("{")) return block(s);
  if (s.eat(";")) return s.node("EmptyStatement", start);
  if (s.eat("for")) return forStatement(s, start);
  if (s.eat("switch")) return switchStatement(s, start);
  if (s.eat("try")) return tryStatement(s, start);
  if (s.eat("while")) return s.node("WhileStatement", start, { test: condition(s), body: statement(s) });
  if (s.eat("with")) return s.node("WithStatement", start, { object: condition(s), body: statement(s) });
  if (s.eat("if")) {
    const fields = { test: condition(s), consequent: statement(s), alternate: s.eat("else") ? statement(s) : null };
    return s.node("IfStatement", start, fields);
  }
  if (s.eat("do")) {
    const body = statement(s);
    s.expect("while");
    const test = condition(s);
    s.eat(";");
    return s.node("DoWhileStatement", start, { body, test });
  }
  if (s.eat("return")) return ended(s, "ReturnStatement", start, { argument: atEnd(s) ? null : expression(s) });
  if (s.eat("throw")) return ended(s, "ThrowStatement", start, { argument: expression(s) });
  if (s.eat("debugger")) return ended(s, "DebuggerStatement", start);
  if (s.is("break", "continue")) {
    const type = s.take() === "break" ? "BreakStatement" : "ContinueStatement";
    return ended(s, type, start, { label: atEnd(s) ? null : name(s) });
  }
  if (s.is("class")) return classDefinition(s, "ClassDeclaration");
  const kind = eatFunction(s);
  if (kind) return functionDefinition(s, "FunctionDeclaration", start, kind);
  const declared = declaration(s);
  if (declared) return ended(s, "VariableDeclaration", start, declared);
  const first = expression(s);
  if (s.eat(":")) return s.node("LabeledStatement", start, { label: first, body: statement(s) });
  return ended(s, "ExpressionStatement", start, { expression: first });
}
