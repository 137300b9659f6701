// A choice among whole constants may be typed as wide as i64 or f64. Where it is converted, convert the constants.
import { type Call, convert, type Expr, type Operation, Rewriter, select, type Type } from "../ir/index.js";

const deepest = 3;

function convertedChoice(type: Type, choice: Expr, depth: number): Expr | undefined {
  if (choice.kind === "constant") return convert(type, choice);
  if (depth === 0 || choice.kind !== "operation" || choice.op !== "select") return undefined;
  const [ifTrue, ifFalse] = choice.args.slice(1).map((arm) => convertedChoice(type, arm, depth - 1));
  return ifTrue && ifFalse && select(choice.args[0], ifTrue, ifFalse);
}

export class ChoiceConverter extends Rewriter {
  protected override node(expr: Operation | Call, args: readonly Expr[]): Expr {
    const converts = expr.kind === "operation" && expr.op === "convert" && expr.lanes === 1;
    return (converts && convertedChoice(expr.type, args[0], deepest)) || super.node(expr, args);
  }
}
