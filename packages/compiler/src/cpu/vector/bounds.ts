// Recognises a bounds check, and tests a run of consecutive indices at once.
import { argsIf } from "../../ir/fold-lanes.js";
import { convert, type Expr, lt, max, type Statement, sub } from "../../ir/index.js";

export interface BoundsTest {
  /** Both are u32. */
  readonly index: Expr;
  readonly extent: Expr;
}

export function boundsTestOf(statement: Statement): BoundsTest | undefined {
  const sides = statement.kind === "check" ? argsIf(statement.condition, "lt") : undefined;
  return sides?.[0].type === "u32" ? { index: sides[0], extent: sides[1] } : undefined;
}

/** Whether `index` and the `more` after it are all below the extent. With a constant `more` it is one comparison. */
export function allInBounds({ index, extent }: BoundsTest, more: Expr): Expr {
  const reach = convert("u32", more);
  return lt(index, sub(max(extent, reach), reach));
}
