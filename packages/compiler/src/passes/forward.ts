// Replaces each read of a variable by the value that it is known to hold, and merges small ifs into selects.
import { not, select } from "../ir/build.js";
import { type Expr, nextSerial, value } from "../ir/expr.js";
import type { Block, If, Statement, Variable } from "../ir/statement.js";
import { alwaysBreaks, type Code } from "./blocks.js";
import { ConstantFolder } from "./constants.js";
import { effectsOf } from "./effects.js";
import { Facts } from "./facts.js";
import { assignmentsOf, isCheap } from "./selects.js";

class Forwarder extends ConstantFolder {
  readonly #held = new Facts<Variable, Expr>();

  /** A block with no `out` is one of its own, whose values pass out of sight at its end. */
  override block(block: Block, out?: Statement[]): Statement[] {
    if (out) return super.block(block, out);
    const mark = this.#held.mark();
    const copy = super.block(block);
    this.#held.undo(mark);
    return copy;
  }

  protected override rewrite(statement: Statement, out: Statement[]): void {
    if (statement.kind === "read") {
      this.bind(statement.result, this.#read(statement.variable, out, statement.result.name));
    } else if (statement.kind === "assign") this.#assign(statement.variable, this.expr(statement.value), out);
    else if (statement.kind === "if") this.#branch(statement, out);
    else if ("body" in statement) {
      const { assigned } = effectsOf(statement);
      if (statement.kind !== "scope") this.#held.forget(assigned);
      out.push(this.copy(statement));
      this.#held.forget(assigned);
    } else out.push(this.copy(statement));
  }

  #read(variable: Variable, out: Statement[], name = variable.name): Expr {
    const held = this.#held.get(variable);
    if (held) return held;
    const result = value(variable.type, name, variable.lanes);
    out.push({ kind: "read", variable, result });
    this.#held.set(variable, result);
    return result;
  }

  #assign(variable: Variable, next: Expr, out: Statement[]): void {
    // An assignment in a pattern starts a private copy, so none is dropped for repeating what is held.
    out.push({ kind: "assign", variable, value: next });
    this.#held.set(variable, next);
  }

  #branch(statement: If, out: Statement[]): void {
    const condition = this.expr(statement.condition);
    const [trueLeaves, falseLeaves] = [alwaysBreaks(statement.ifTrue), alwaysBreaks(statement.ifFalse)];
    if (trueLeaves || falseLeaves) {
      // The branch that goes on joins the enclosing block, so what it knows stays known.
      const [leaving, staying] = trueLeaves
        ? [statement.ifTrue, statement.ifFalse]
        : [statement.ifFalse, statement.ifTrue];
      const test = trueLeaves ? condition : not(condition);
      out.push({ kind: "if", condition: test, ifTrue: this.block(leaving), ifFalse: [] });
      this.block(staying, out);
      return;
    }
    const since = nextSerial();
    const mark = this.#held.mark();
    const ifTrue = this.block(statement.ifTrue, []);
    const changedIfTrue = this.#held.undo(mark);
    const ifFalse = this.block(statement.ifFalse, []);
    const changedIfFalse = this.#held.undo(mark);
    if (this.#merges({ kind: "if", condition, ifTrue, ifFalse }, since, out)) return;
    if (ifTrue.length > 0) out.push({ kind: "if", condition, ifTrue, ifFalse });
    else out.push({ kind: "if", condition: not(condition), ifTrue: ifFalse, ifFalse: [] });
    this.#held.forget(changedIfTrue.keys());
    this.#held.forget(changedIfFalse.keys());
  }

  #merges({ condition, ifTrue, ifFalse }: If, since: number, out: Statement[]): boolean {
    const [yes, no] = [assignmentsOf(ifTrue), assignmentsOf(ifFalse)];
    if (!yes || !no || !isCheap([...yes.values(), ...no.values()], since)) return false;
    for (const statement of [...ifTrue, ...ifFalse]) {
      if (statement.kind !== "read") continue;
      out.push(statement);
      this.#held.set(statement.variable, statement.result);
    }
    for (const variable of new Set([...yes.keys(), ...no.keys()])) {
      const [a, b] = [yes, no].map((values) => values.get(variable) ?? this.#read(variable, out));
      this.#assign(variable, select(condition, a, b), out);
    }
    return true;
  }
}

export const forwardVariables = (code: Code): Code => new Forwarder().code(code);
