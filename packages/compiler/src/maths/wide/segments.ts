// The rewriters that fill a state machine's segments, and that finish them.
import { type Buffer, type Expr, i32, type Label, Rewriter, type Statement } from "../../ir/index.js";
import type { Register } from "./registers.js";

/** Copies light statements into one segment. A `break` out of them becomes a jump to another. */
export class Segment extends Rewriter {
  readonly out: Statement[] = [];
  readonly exit: Label = { name: "segment" };
  /** The expressions that it has at hand. */
  readonly known = new Set<Expr>();

  constructor(
    readonly id: number,
    readonly time: number,
    readonly firstInstruction: number,
    private readonly jumpFor: (label: Label) => Statement | undefined,
  ) {
    super();
  }

  override statement(statement: Statement, out: Statement[]): void {
    const jump = statement.kind === "break" && this.jumpFor(statement.label);
    if (jump) out.push(jump, { kind: "break", label: this.exit });
    else super.statement(statement, out);
  }
}

/** Gives registers their places, and drops the stores that nothing reads. */
export class Finisher extends Rewriter {
  readonly #unread = new Set<Expr>();

  constructor(
    registers: readonly Register[],
    private readonly draft: Buffer,
    private readonly array: Buffer,
  ) {
    super();
    for (const { index, needed, place } of registers) {
      if (needed) this.bind(index, i32(place));
      else this.#unread.add(index);
    }
  }

  override buffer(buffer: Buffer): Buffer {
    return buffer === this.draft ? this.array : buffer;
  }

  override statement(statement: Statement, out: Statement[]): void {
    if (statement.kind !== "store" || !this.#unread.has(statement.index)) super.statement(statement, out);
  }
}
