// Lowers expressions. This file has the common ground, bools and reals; wholes and bigints have their own.
import { add, and, bool, convert, literal, mul, not, op, or, select } from "../ir/build.js";
import { argsOf, call, type Expr, type Operation, type Parameter, parameter, type Value } from "../ir/expr.js";
import { argsIf } from "../ir/fold-lanes.js";
import { type FloatType, isFloat, type MachineType, type Type } from "../ir/types.js";
import { forEachExpr } from "../ir/walk.js";
import type { Span } from "../source.js";
import { Bigints } from "./bigints.js";
import { comparisons, type Kinds, smallExponent } from "./kinds.js";
import { float, isTruthyFloat } from "./machine.js";
import type { Intervals, Range } from "./range.js";
import { deepestRecursion, encloses, type Ranges, type Region } from "./ranges.js";
import { repeatedProduct } from "./transfer.js";
import { Wholes } from "./wholes.js";

export interface Freedoms {
  readonly fastMath: boolean;
  /** Whether a whole that is held in a float may show the -0 that JavaScript would give it. */
  readonly negativeZero: boolean;
}

export type Memo = Map<Expr, { readonly region: Region; readonly result: Expr }>;

export class Expressions {
  readonly is: Intervals;
  readonly kinds: Kinds;
  readonly precision: FloatType;
  readonly wholes = new Wholes(this);
  readonly bigints = new Bigints(this);
  /** The nearest place that a refusal can point at. */
  span: Span | undefined;
  readonly #values = new Map<Value, Expr>();
  readonly #parameters = new Map<string, Parameter>();
  readonly #lowered: Memo = new Map();
  #depth = 0;

  constructor(
    readonly ranges: Ranges,
    readonly freedoms: Freedoms,
  ) {
    this.is = ranges.is;
    this.kinds = ranges.kinds;
    this.precision = ranges.is.precision;
  }

  bind(value: Value, lowered: Expr): void {
    this.#values.set(value, lowered);
  }

  /** What a value was bound to. One that was not is already of a machine type, and stands for itself. */
  bound(value: Value): Expr {
    return this.#values.get(value) ?? value;
  }

  parameter(type: MachineType, slot: number, name: string): Parameter {
    const known = this.#parameters.get(`${type} ${slot}`) ?? parameter(type, slot, name);
    this.#parameters.set(`${type} ${slot}`, known);
    return known;
  }

  range(expr: Expr): Range {
    return this.ranges.of(expr);
  }

  /** A result from an enclosing region still holds, since facts are only ever added. */
  remember(memo: Memo, expr: Expr, make: () => Expr): Expr {
    const { region } = this.ranges;
    const known = memo.get(expr);
    if (known && encloses(known.region, region)) return known.result;
    if (++this.#depth === deepestRecursion) forEachExpr(argsOf(expr), (inner) => this.#prepare(inner));
    const result = make();
    this.#depth--;
    memo.set(expr, { region, result });
    return result;
  }

  /** Lowers an operand in each way that its users may ask for. */
  #prepare(expr: Expr): void {
    this.natural(expr);
    if (expr.type === "number" && !this.kinds.isReal(expr)) this.wholes.prepare(expr);
  }

  /** In the cheapest type that holds it. A bigint gives its low 64 bits. */
  natural(expr: Expr): Expr {
    return this.remember(this.#lowered, expr, () => {
      if (expr.type === "bigint") return this.bigints.lower(expr);
      if (expr.type !== "number") return this.#machine(expr);
      return this.kinds.isReal(expr) ? this.#real(expr) : this.wholes.lower(expr);
    });
  }

  /** `natural`, for a value that leaves the kernel or whose sign can show. */
  visible(expr: Expr): Expr {
    const lowered = this.natural(expr);
    const mayBeNegativeZero = isFloat(lowered.type) && expr.type === "number" && !this.kinds.isReal(expr);
    return mayBeNegativeZero && !this.freedoms.negativeZero ? add(lowered, literal(lowered.type, 0)) : lowered;
  }

  /** Any number, rounded to a float. */
  asFloat(expr: Expr, type: FloatType = this.precision): Expr {
    return this.wholes.roundedOnce(expr, type) ?? convert(type, this.visible(expr));
  }

  /** For a cell, whose type is known to hold it. A cell of wholes may keep a -0, which is removed on the way out. */
  held(expr: Expr, type: MachineType, real: boolean): Expr {
    if (expr.type !== "number" || (isFloat(type) && !real)) return convert(type, this.natural(expr));
    return isFloat(type) ? this.asFloat(expr, type) : this.wholes.lowBits(expr, type as "i32");
  }

  /** As a typed array of `type` would take it. */
  stored(expr: Expr, type: MachineType): Expr {
    if (expr.type !== "number") return convert(type, this.natural(expr));
    if (isFloat(type)) return this.asFloat(expr, type);
    if (type === "bool") return this.#truthy(expr);
    return type === "i32" || type === "u32"
      ? convert(type, this.wholes.toInt32(expr))
      : convert(type, this.bigints.fromNumber(expr));
  }

  #machine(expr: Expr): Expr {
    if (expr.kind === "value") return this.bound(expr);
    if (expr.kind === "parameter") return this.parameter(expr.type as MachineType, expr.slot, expr.name);
    if (expr.kind === "constant") return expr;
    if (expr.kind === "call")
      return call(
        expr.callee,
        expr.type,
        expr.args.map((arg) => this.natural(arg)),
        expr.lanes,
      );
    const [a, b] = expr.args;
    if (expr.op === "isSingle") return bool(this.precision === "f32");
    if (expr.op === "truthy") return this.#truthy(a);
    if (expr.op === "convert") return this.stored(a, expr.type as MachineType);
    if (comparisons.has(expr.op) && isSourceType(a.type)) {
      if (a.type === "bigint" || b.type === "bigint") return this.bigints.compare(expr);
      if (!this.kinds.isReal(a) && !this.kinds.isReal(b)) return this.wholes.compare(expr);
      return op(expr.op, [this.#addend(a), this.#addend(b)]);
    }
    return op(
      expr.op,
      expr.args.map((arg) => this.natural(arg)),
      expr.type,
      expr.lanes,
    );
  }

  #truthy(expr: Expr): Expr {
    if (expr.type === "bool") return this.natural(expr);
    if (expr.type === "number" && this.kinds.isReal(expr)) return isTruthyFloat(this.natural(expr));
    const nonZero = this.natural(op("ne", [expr, literal(expr.type, 0)]));
    return expr.type === "number" ? and(nonZero, not(this.wholes.isNaN(expr))) : nonZero;
  }

  /** An operand of a sum or a comparison, where the sign of a zero makes next to no difference. */
  #addend(expr: Expr): Expr {
    return this.wholes.roundedOnce(expr, this.precision) ?? convert(this.precision, this.natural(expr));
  }

  #real(expr: Expr): Expr {
    const { precision } = this;
    if (expr.kind === "constant") return float(precision, expr.value as number);
    if (expr.kind === "parameter") return this.parameter(precision, expr.slot, expr.name);
    if (expr.kind === "value") return convert(precision, this.bound(expr));
    if (expr.kind === "call")
      return call(
        expr.callee,
        precision,
        expr.args.map((arg) => this.asFloat(arg)),
      );
    const [a, b, c] = expr.args;
    const word = (arg: Expr): Expr => convert("u32", this.wholes.toInt32(arg));
    switch (expr.op) {
      case "convert":
        return convert(precision, this.natural(a));
      case "fround":
        return convert(precision, this.asFloat(a, "f32"));
      case "fromBits":
        return convert(precision, op("bitcast", [word(a)], "f32"));
      case "fromWords":
        return convert(precision, op("fromWords", [word(a), word(b)], "f64"));
      case "select":
        return select(this.natural(a), this.asFloat(b), this.asFloat(c));
      case "add":
      case "sub":
        return this.#sum(expr.op, this.#addend(a), this.#addend(b));
      case "pow":
        return this.#power(expr);
      default:
        return op(
          expr.op,
          expr.args.map((arg) => this.asFloat(arg)),
        );
    }
  }

  #sum(name: "add" | "sub", a: Expr, b: Expr): Expr {
    const [left, right] = this.freedoms.fastMath ? [argsIf(a, "mul"), argsIf(b, "mul")] : [];
    const signed = (term: Expr): Expr => (name === "add" ? term : op("neg", [term]));
    if (right) return op("mulAdd", [signed(right[0]), right[1], a]);
    return left ? op("mulAdd", [left[0], left[1], signed(b)]) : op(name, [a, b]);
  }

  #power(expr: Operation): Expr {
    const { precision, freedoms } = this;
    const [base, exponent] = expr.args;
    const known = exponent.kind === "constant" ? exponent.value : undefined;
    // Each multiplication adds up to an ulp of error.
    const longest = freedoms.fastMath ? 64 : precision === "f32" ? 4 : 3;
    const factors = smallExponent(expr);
    if (factors !== undefined && factors <= longest) return repeatedProduct(this.asFloat(base), factors);
    if (known === -1) return op("div", [float(precision, 1), this.asFloat(base)]);
    if (known === 0.5) {
      // The power differs from the root at -0 and -Infinity.
      const x = this.asFloat(base);
      const root = op("sqrt", [x]);
      const exception = or(op("eq", [x, float(precision, 0)]), op("eq", [x, float(precision, -Infinity)]));
      return freedoms.fastMath ? root : select(exception, op("abs", [x]), root);
    }
    if (base.kind === "constant" && base.value === 2 && !this.kinds.isReal(exponent)) {
      const range = this.range(exponent);
      if (!range.nan && this.is.within(range, -126, 127)) {
        const biased = add(this.wholes.lowBits(exponent, "u32"), literal("u32", 127));
        return convert(precision, op("bitcast", [mul(biased, literal("u32", 2 ** 23))], "f32"));
      }
    }
    return op("pow", [this.asFloat(base), this.asFloat(exponent)]);
  }
}

const isSourceType = (type: Type): boolean => type === "number" || type === "bigint";
