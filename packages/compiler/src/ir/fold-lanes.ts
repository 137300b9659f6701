// Simplifies the operations that build vectors and take them apart.
import { type Constant, type Expr, type Op, operation, same, type VectorOp } from "./expr.js";

/** The operands of `expr` if it is this operation. */
export const argsIf = (expr: Expr, op: Op): readonly Expr[] | undefined =>
  expr.kind === "operation" && expr.op === op ? expr.args : undefined;

/** The constant that a scalar is, or that a vector has in every lane. */
export function constantIn(expr: Expr): Constant | undefined {
  const scalar = argsIf(expr, "splat")?.[0] ?? expr;
  return scalar.kind === "constant" ? scalar : undefined;
}

export function foldLanes(op: VectorOp, args: readonly Expr[]): Expr | undefined {
  const [first, second] = args;
  switch (op) {
    case "splat":
      return undefined;
    case "any":
    case "all":
      return first.lanes === 1 ? first : argsIf(first, "splat")?.[0];
    case "lane":
      if (first.lanes === 1) return first;
      return argsIf(first, "splat")?.[0] ?? argsIf(first, "pack")?.[Number(constantIn(second)?.value)];
    case "pack": {
      if (args.length === 1) return first;
      if (args.every((arg) => same(arg, first))) return operation("splat", first.type, args.length, [first]);
      const source = argsIf(first, "lane")?.[0];
      const inPlace = (arg: Expr, lane: number): boolean => {
        const parts = argsIf(arg, "lane");
        return parts !== undefined && parts[0] === source && constantIn(parts[1])?.value === lane;
      };
      return source?.lanes === args.length && args.every(inPlace) ? source : undefined;
    }
  }
}
