// Replaces calls of routines with their bodies.
import {
  type Block,
  type Buffer,
  type Expr,
  Rewriter,
  type Routine,
  type Statement,
  type Variable,
} from "../ir/index.js";
import { type Code, Placer } from "./placer.js";

/** One copy of a routine, with variables and local arrays of its own. */
class RoutineCopy extends Rewriter {
  readonly #variables = new Map<Variable, Variable>();
  readonly #buffers = new Map<Buffer, Buffer>();

  override variable(variable: Variable): Variable {
    if (!this.#variables.has(variable)) this.#variables.set(variable, { ...variable });
    return this.#variables.get(variable) as Variable;
  }

  override buffer(buffer: Buffer): Buffer {
    if (buffer.kind !== "local") return buffer;
    if (!this.#buffers.has(buffer)) this.#buffers.set(buffer, { ...buffer });
    return this.#buffers.get(buffer) as Buffer;
  }
}

/** Appends a copy of the routine's body to `out`, and gives its result. */
export function instantiate(routine: Routine, args: readonly Expr[], out: Statement[]): Expr {
  const copy = new RoutineCopy();
  for (const [k, parameter] of routine.parameters.entries()) copy.bind(parameter, args[k]);
  copy.block(routine.body, out);
  return copy.expr(routine.result);
}

class Inliner extends Placer {
  readonly #wanted: (routine: Routine) => boolean;
  readonly #flattened: Map<Routine, Routine>;

  constructor(wanted: (routine: Routine) => boolean, flattened = new Map<Routine, Routine>()) {
    super();
    this.#wanted = wanted;
    this.#flattened = flattened;
  }

  protected expand(node: Expr, out: Statement[]): Expr {
    if (node.kind !== "call" || typeof node.callee === "string" || node.lanes > 1) return node;
    return this.#wanted(node.callee) ? instantiate(this.#flatten(node.callee), node.args, out) : node;
  }

  #flatten(routine: Routine): Routine {
    let flat = this.#flattened.get(routine);
    if (!flat) {
      const { block, tail } = new Inliner(this.#wanted, this.#flattened).run(routine.body, [routine.result]);
      flat = { ...routine, body: block, result: tail[0] };
      this.#flattened.set(routine, flat);
    }
    return flat;
  }
}

/** Inlines scalar calls of the `wanted` routines, and the calls inside those. It comes before `schedule`. */
export function inlineCalls(
  block: Block,
  tail: readonly Expr[] = [],
  wanted: (routine: Routine) => boolean = () => true,
): Code {
  return new Inliner(wanted).run(block, tail);
}
