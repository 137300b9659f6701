// Loads, stores and checks for a group of iterations. A lane that is not running writes nothing, and reads only what
// a running lane could: at least one lane always is running.
import {
  type Allocate,
  type Atomic,
  add,
  and,
  type Buffer,
  bool,
  type Check,
  convert,
  type Expr,
  eq,
  i32,
  type Load,
  mul,
  not,
  type OwnBuffer,
  op,
  type Statement,
  type Store,
  scalarBytes,
  select,
  splat,
  u32,
  wholeConstant,
} from "../../ir/index.js";
import { assign, blockOf, count, lane, load, read, store, upTo, variable, when } from "../statements.js";
import { allInBounds, boundsTestOf } from "./bounds.js";
import type { VectorPlan } from "./plan.js";
import type { Access } from "./shapes.js";
import type { LaneValues } from "./values.js";

/** The lanes that are running; undefined if that is all of them. */
export type Mask = Expr | undefined;

export const within = (mask: Mask, condition: Expr): Expr => (mask ? and(mask, condition) : condition);

type Place = Pick<Load, "buffer" | "index">;

export class LaneAccess {
  /** The lanes' copies of a private buffer are interleaved. */
  readonly #copies = new Map<Buffer, Buffer>();
  readonly #spills: OwnBuffer[] = [];
  readonly #plan: VectorPlan;

  constructor(
    plan: VectorPlan,
    private readonly values: LaneValues,
  ) {
    this.#plan = plan;
  }

  allocate(statement: Allocate, out: Statement[]): void {
    const own = statement.buffer as OwnBuffer;
    const buffer = { ...own, length: own.length * this.#plan.lanes, pitch: scalarBytes[own.scalar] };
    this.#copies.set(own, buffer);
    out.push({ ...statement, buffer });
  }

  load(statement: Load, mask: Mask, out: Statement[]): void {
    const { values } = this;
    const { lanes } = this.#plan;
    const access = this.#access(statement);
    if (access === "uniform") {
      values.statement(statement, out);
      return;
    }
    const buffer = this.#buffer(statement);
    const whole = (block: Statement[]): Expr => load(buffer, this.#index(statement, 0), block, lanes);
    const gather = (block: Statement[]): Expr =>
      values.pack((k) => load(buffer, this.#index(statement, k, mask), block));
    const isWhole = this.#isWhole(statement, access, mask);
    if (isWhole.kind === "constant") values.bindVector(statement.result, isWhole.value ? whole(out) : gather(out));
    else {
      const loaded = variable(statement.result.type, buffer.name, lanes);
      const [quick, careful] = [whole, gather].map((way) => blockOf((block) => assign(loaded, way(block), block)));
      when(isWhole, quick, out, careful);
      values.bindVector(statement.result, read(loaded, out));
    }
  }

  store(statement: Store, mask: Mask, out: Statement[]): void {
    const { values } = this;
    const access = this.#access(statement);
    if (access === "uniform" && this.#plan.shapes.isUniform(statement.value)) {
      values.statement(statement, out);
      return;
    }
    const buffer = this.#buffer(statement);
    const whole = (block: Statement[]): void => {
      const index = this.#index(statement, 0);
      const vector = values.vector(statement.value);
      const blends = mask && this.#copies.has(statement.buffer);
      store(buffer, index, blends ? select(mask, vector, load(buffer, index, block, vector.lanes)) : vector, block);
    };
    const scatter = (block: Statement[]): void =>
      this.#eachLane(mask, block, (k, inner) =>
        store(buffer, this.#index(statement, k), values.lane(statement.value, k), inner),
      );
    const isWhole = this.#isWhole(statement, access, mask);
    if (isWhole.kind !== "constant") when(isWhole, blockOf(whole), out, blockOf(scatter));
    else if (isWhole.value) whole(out);
    else scatter(out);
  }

  /** Whether the access may move a whole vector. In their private buffer, idle lanes do no harm. */
  #isWhole({ buffer, index }: Place, access: Access, mask: Mask): Expr {
    const { values } = this;
    if (access === "contiguous") return mask && !this.#copies.has(buffer) ? op("all", [mask]) : bool(true);
    if (access !== "mostlyContiguous") return bool(false);
    const consecutive = add(splat(values.lane(index, 0), this.#plan.lanes), values.pack(i32));
    return op("all", [within(mask, eq(values.vector(index), consecutive))]);
  }

  atomic(statement: Atomic, mask: Mask, out: Statement[]): void {
    this.#eachLane(mask, out, (k, block) => {
      const operands = statement.operands.map((operand) => this.values.lane(operand, k));
      block.push({ ...statement, buffer: this.#buffer(statement), index: this.#index(statement, k), operands });
    });
  }

  /** One test for all lanes. After a failure a small loop finds the first lane at fault, which keeps the code short. */
  check(statement: Check, mask: Mask, out: Statement[]): void {
    const { values } = this;
    const { condition, details } = statement;
    if ([condition, ...details].every((expr) => this.#plan.shapes.isUniform(expr))) {
      values.statement(statement, out);
      return;
    }
    const passed = values.vector(condition);
    const failed = within(mask, not(passed));
    const report = blockOf((block) => {
      const words = [convert("u32", failed), ...details.map((detail) => values.vector(detail))];
      for (const [k, word] of words.entries()) store(this.#spill(k), i32(0), word, block);
      count("remainder", [i32(0), i32(this.#plan.lanes)], block, (k, body) => {
        const [flag, ...found] = words.map((_, word) => load(this.#spill(word), k, body));
        body.push({ ...statement, condition: eq(flag, u32(0)), details: found });
      });
    });
    const test = blockOf((block) => when(mask ? op("any", [failed]) : not(op("all", [passed])), report, block));
    when(not(this.#surelyPasses(statement)), test, out);
  }

  /** Consecutive indices are checked with one scalar comparison. */
  #surelyPasses(check: Check): Expr {
    const { shapes, lanes } = this.#plan;
    const test = boundsTestOf(check);
    const stride = test && shapes.isUniform(test.extent) ? shapes.strideOf(test.index) : undefined;
    if (!test || !stride || wholeConstant(stride) !== 1) return bool(false);
    const [index, extent] = this.values.exprs([test.index, test.extent]);
    return allInBounds({ index, extent }, i32(lanes - 1));
  }

  #spill(word: number): Buffer {
    this.#spills[word] ??= { kind: "local", name: "lanes", scalar: "u32", pitch: 4, length: this.#plan.lanes };
    return this.#spills[word];
  }

  #access({ buffer, index }: Place): Access {
    const { shapes, lanes, target } = this.#plan;
    const access = shapes.accessOf(buffer, index);
    const hasNoInstruction = scalarBytes[buffer.scalar] < 4 && (target.native || lanes < 4);
    return access !== "uniform" && hasNoInstruction ? "scattered" : access;
  }

  #buffer({ buffer }: Place): Buffer {
    return this.#copies.get(buffer) ?? buffer;
  }

  /** With a mask, a lane that is not running gets element 0. */
  #index({ buffer, index }: Place, k: number, mask?: Mask): Expr {
    const { values } = this;
    const { lanes } = this.#plan;
    const own = mask ? lane(select(mask, values.vector(index), splat(i32(0), lanes)), k) : values.lane(index, k);
    return this.#copies.has(buffer) ? add(mul(own, i32(lanes)), i32(k)) : own;
  }

  #eachLane(mask: Mask, out: Statement[], fill: (lane: number, out: Statement[]) => void): void {
    for (const k of upTo(this.#plan.lanes)) {
      if (mask)
        when(
          lane(mask, k),
          blockOf((block) => fill(k, block)),
          out,
        );
      else fill(k, out);
    }
  }
}
