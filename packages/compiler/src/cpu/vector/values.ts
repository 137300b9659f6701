// Translates a loop's expressions for a group of iterations: to scalars where one will do, and otherwise to vectors.
import {
  add,
  call,
  convert,
  type Expr,
  forEachExpr,
  i32,
  mul,
  op,
  Rewriter,
  splat,
  type Value,
  wholeConstant,
} from "../../ir/index.js";
import { lane, upTo } from "../statements.js";
import type { Shapes } from "./shapes.js";

/** As a rewriter it gives lane 0 of whatever is not varying. */
export class LaneValues extends Rewriter {
  readonly #vectors = new Map<Expr, Expr>();
  readonly #seen = new Set<Expr>();

  constructor(
    private readonly shapes: Shapes,
    readonly lanes: number,
  ) {
    super();
  }

  bindVector(from: Value, to: Expr): void {
    this.#vectors.set(from, to);
  }

  /** A vector of what `make` gives for each lane. */
  pack(make: (lane: number) => Expr): Expr {
    return op("pack", upTo(this.lanes).map(make));
  }

  vector(root: Expr): Expr {
    if (!this.shapes.isVarying(root)) return this.#spread(root);
    forEachExpr([root], (expr) => this.#translate(expr), this.#seen);
    return this.#vectors.get(root) as Expr;
  }

  lane(expr: Expr, k: number): Expr {
    const stride = this.shapes.strideOf(expr);
    if (!stride) return lane(this.vector(expr), k);
    if (wholeConstant(stride) === 0) return this.expr(expr);
    return add(this.expr(expr), convert(expr.type, mul(this.expr(stride), i32(k))));
  }

  #spread(expr: Expr): Expr {
    const first = splat(this.expr(expr), this.lanes);
    if (this.shapes.isUniform(expr)) return first;
    const stride = this.expr(this.shapes.strideOf(expr) as Expr);
    return add(
      first,
      this.pack((k) => convert(expr.type, mul(stride, i32(k)))),
    );
  }

  #translate(expr: Expr): void {
    if ((expr.kind !== "operation" && expr.kind !== "call") || !this.shapes.isVarying(expr)) return;
    if (expr.kind === "call") {
      const oneCall = (k: number): Expr =>
        call(
          expr.callee,
          expr.type,
          expr.args.map((arg) => this.lane(arg, k)),
        );
      this.#vectors.set(expr, this.pack(oneCall));
      return;
    }
    const args = expr.args.map((arg) => this.#vectors.get(arg) ?? this.#spread(arg));
    this.#vectors.set(expr, op(expr.op, args, expr.type, this.lanes));
  }
}
