// Folds what constants decide: branches, checks, empty loops, and loads from constant data and tables.
import { wholeConstant } from "../ir/affine.js";
import { literal } from "../ir/build.js";
import { type Expr, parameter } from "../ir/expr.js";
import { Rewriter } from "../ir/rewrite.js";
import type { Block, For, Load, Statement } from "../ir/statement.js";
import { isFloat, isInteger } from "../ir/types.js";
import { alwaysBreaks, type Code } from "./blocks.js";

/** How often a loop with constant bounds runs, if nothing breaks out of it. */
export function tripCount(begin: Expr, end: Expr, step: number): number | undefined {
  const [from, to] = [wholeConstant(begin), wholeConstant(end)];
  return from === undefined || to === undefined ? undefined : Math.max(0, Math.ceil((to - from) / step));
}

/** The base of the passes that copy code, since each of them can turn up new constants. */
export class ConstantFolder extends Rewriter {
  #tableEntries: Map<string, Expr> | undefined;

  code({ block, keep }: Code): Code {
    return { block: this.block(block), keep: this.exprs(keep) };
  }

  override block(block: Block, out: Statement[] = []): Statement[] {
    for (const statement of block) {
      if (alwaysBreaks(out)) break;
      this.statement(statement, out);
    }
    return out;
  }

  override statement(statement: Statement, out: Statement[]): void {
    if (!this.#folds(statement, out)) this.rewrite(statement, out);
  }

  /** Appends the copy of a statement that did not fold. */
  protected rewrite(statement: Statement, out: Statement[]): void {
    out.push(this.copy(statement));
  }

  protected trips(loop: For): number | undefined {
    return loop.inclusive ? undefined : tripCount(this.expr(loop.begin), this.expr(loop.end), loop.step);
  }

  #folds(statement: Statement, out: Statement[]): boolean {
    if (statement.kind === "for") return this.trips(statement) === 0;
    if (statement.kind === "load") {
      const element = this.#knownElement(statement);
      if (element) this.bind(statement.result, element);
      return element !== undefined;
    }
    if (statement.kind !== "if" && statement.kind !== "check") return statement.kind === "let";
    const condition = this.expr(statement.condition);
    if (condition.kind !== "constant") return false;
    if (statement.kind === "check") return condition.value === true;
    this.block(condition.value ? statement.ifTrue : statement.ifFalse, out);
    return true;
  }

  #knownElement({ buffer, index, result }: Load): Expr | undefined {
    if ((buffer.kind !== "constant" && buffer.kind !== "table") || result.lanes > 1) return undefined;
    const { type } = result;
    const at = wholeConstant(this.expr(index));
    if (at === undefined || at < 0 || !(isFloat(type) || isInteger(type))) return undefined;
    if (buffer.kind === "constant") return at < buffer.data.length ? literal(type, buffer.data[at]) : undefined;
    if (at >= buffer.length || type === "u64") return undefined;
    const key = `${type} ${buffer.slot + at}`;
    this.#tableEntries ??= new Map();
    if (!this.#tableEntries.has(key)) this.#tableEntries.set(key, parameter(type, buffer.slot + at, buffer.name));
    return this.#tableEntries.get(key);
  }
}
