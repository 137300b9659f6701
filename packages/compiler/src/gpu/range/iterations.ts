// Copies a range's body for one or several iterations. Several are interleaved statement by statement, so that their
// loads are all in flight together, contiguous accesses become vectors, and their loops become one.
import {
  add,
  type Block,
  type Expr,
  i32,
  op,
  Rewriter,
  someStatement,
  type Value,
  type Variable,
  value,
} from "../../ir/index.js";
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
    return this.withIndices(this.box.indices(this.stage, place));
  }

  /** Iterations from `place` on, which all lie in one row. */
  consecutive(place: Expr, lanes: number): Iteration[] {
    const first = this.box.indices(this.stage, place);
    const [fastest] = this.box.order;
    return Array.from({ length: lanes }, (_, lane) =>
      this.withIndices(first.with(fastest, add(first[fastest], i32(lane)))),
    );
  }

  withIndices(indices: readonly Expr[]): Iteration {
    return new Iteration().bindAll(this.stage.kernel.pattern.indices, indices);
  }

  /** With `vectors`, the iterations must be consecutive and aligned. Several must agree on the way to and round each loop. */
  run(block: Block, iterations: readonly Iteration[], vectors?: Vectors): void {
    const { stage } = this;
    for (const s of block) {
      if (s.kind === "load" && vectors?.has(s)) {
        const vector = stage.load(s.buffer, iterations[0].expr(s.index), iterations.length);
        for (const [lane, iteration] of iterations.entries()) iteration.bind(s.result, op("lane", [vector, i32(lane)]));
      } else if (s.kind === "store" && vectors?.has(s)) {
        const members = iterations.map((iteration) => iteration.expr(s.value));
        stage.store(s.buffer, iterations[0].expr(s.index), op("pack", members));
      } else if (s.kind === "for" && iterations.length > 1) {
        const [begin, end] = iterations[0].exprs([s.begin, s.end]);
        const index = value("i32", s.index.name);
        for (const iteration of iterations) iteration.bind(s.index, index);
        const body = stage.nest(() => this.run(s.body, iterations));
        stage.push({ ...s, label: { ...s.label }, index, begin, end, body });
      } else if (s.kind === "if" && iterations.length > 1 && someStatement([s], ({ kind }) => kind === "for")) {
        const runArm = (arm: Block) => (): void => this.run(arm, iterations);
        stage.if(iterations[0].expr(s.condition), runArm(s.ifTrue), runArm(s.ifFalse));
      } else if (s.kind === "load" && iterations.length > 1) {
        const loaded = new Map<string, Value>();
        for (const iteration of iterations) {
          const index = iteration.expr(s.index);
          if (!loaded.has(index.key)) loaded.set(index.key, stage.load(s.buffer, index));
          iteration.bind(s.result, loaded.get(index.key) as Value);
        }
      } else {
        for (const iteration of iterations) stage.append(iteration.block([s]));
      }
    }
  }
}
