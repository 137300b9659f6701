// Copies a range's body for one or several iterations. Several are interleaved statement by statement, so that their
// loads are all in flight together, and contiguous accesses become vectors.
import { add, type Block, type Expr, i32, op, Rewriter, type Value, type Variable } from "../../ir/index.js";
import type { StageBuilder } from "../stage.js";
import type { Box } from "./box.js";
import type { Vectors } from "./vectors.js";

/** One iteration, with variables of its own. */
export class Iteration extends Rewriter {
  readonly #variables = new Map<Variable, Variable>();

  bindAll(values: readonly Value[], to: readonly Expr[]): this {
    for (const [k, bound] of values.entries()) this.bind(bound, to[k]);
    return this;
  }

  override variable(variable: Variable): Variable {
    if (!this.#variables.has(variable)) this.#variables.set(variable, { ...variable });
    return this.#variables.get(variable) as Variable;
  }
}

export class Iterations {
  constructor(
    private readonly stage: StageBuilder,
    private readonly box: Box,
  ) {}

  at(place: Expr): Iteration {
    return this.#withIndices(this.box.indices(this.stage, place));
  }

  /** Iterations from `place` on, which all lie in one row. */
  consecutive(place: Expr, lanes: number): Iteration[] {
    const first = this.box.indices(this.stage, place);
    const [fastest] = this.box.order;
    return Array.from({ length: lanes }, (_, lane) =>
      this.#withIndices(first.with(fastest, add(first[fastest], i32(lane)))),
    );
  }

  #withIndices(indices: readonly Expr[]): Iteration {
    return new Iteration().bindAll(this.stage.kernel.pattern.indices, indices);
  }

  /** With `vectors`, the iterations must be consecutive and aligned. */
  run(block: Block, iterations: readonly Iteration[], vectors?: Vectors): void {
    const { stage } = this;
    for (const s of block) {
      if (s.kind === "load" && vectors?.has(s)) {
        const vector = stage.load(s.buffer, iterations[0].expr(s.index), iterations.length);
        for (const [lane, iteration] of iterations.entries()) iteration.bind(s.result, op("lane", [vector, i32(lane)]));
      } else if (s.kind === "store" && vectors?.has(s)) {
        const members = iterations.map((iteration) => iteration.expr(s.value));
        stage.store(s.buffer, iterations[0].expr(s.index), op("pack", members));
      } else {
        for (const iteration of iterations) stage.append(iteration.block([s]));
      }
    }
  }
}
