// Writes the IR's operations on scalars. None of them traps.
import { isFloat, isUnsigned, isWide, type MachineType, type Op } from "../../ir/index.js";
import { valueTypeOf, valueTypes } from "./bytes.js";
import { type Code, cheap, type Push } from "./code.js";
import { control, conversions, isZero, prefixes, scalarOps, simd } from "./opcodes.js";

export interface Operand {
  readonly type: MachineType;
  readonly push: Push;
  /** Present if it is a constant. */
  readonly value?: number | bigint | boolean;
  /** A register that is full of it, if there is one already. */
  readonly inEveryLane?: Push;
}

export function constantOperand(code: Code, type: MachineType, value: number | bigint | boolean): Operand {
  return { type, value, push: cheap(() => code.constant(type, value)) };
}

function followedBy(code: Code, args: readonly Operand[], ...bytes: number[]): Push {
  return () => {
    for (const arg of args) arg.push();
    code.byte(...bytes);
  };
}

/** Added to a whole f64 below 2^51, it leaves the integer in the low bits. */
export const integerShifter = 2 ** 52 + 2 ** 51;

const real = (code: Code, name: Op, ...args: Operand[]): Operand => scalarOperation(code, name, "f64", args);

/** An engine's own conversion has branches, which also keep it from moving it out of loops. */
function truncated(code: Code, from: Operand): Push {
  const whole = real(code, "trunc", real(code, "convert", from));
  const shifted = real(code, "add", whole, constantOperand(code, "f64", integerShifter));
  return scalarOperation(code, "lowWord", "u32", [shifted]).push;
}

/** One of the host's numbers, which are whole where `type` is. It pushes `push` more than once. */
export function fromHost(code: Code, type: MachineType, push: Push): Push {
  const x: Operand = { type: "f64", push };
  if (type !== "i64" && type !== "u64") return converted(code, type, x);
  const high = real(code, "floor", real(code, "mul", x, constantOperand(code, "f64", 2 ** -32)));
  const low = real(code, "sub", x, real(code, "mul", high, constantOperand(code, "f64", 2 ** 32)));
  const words = [high, low].map((half) => scalarOperation(code, "convert", "u32", [half]));
  return scalarOperation(code, "fromWords", type, words).push;
}

function converted(code: Code, to: MachineType, from: Operand): Push {
  const [source, target] = [valueTypeOf(from.type), valueTypeOf(to)];
  if (source === target) return from.push;
  if (isFloat(to)) {
    if (isFloat(from.type)) return followedBy(code, [from], to === "f32" ? conversions.demote : conversions.promote);
    return followedBy(
      code,
      [from],
      conversions.fromI32[to] + (isWide(from.type) ? 2 : 0) + Number(isUnsigned(from.type)),
    );
  }
  if (isFloat(from.type)) {
    if (!isWide(to)) return truncated(code, from);
    const variant = 4 + (isWide(from.type) ? 2 : 0) + Number(isUnsigned(to));
    return followedBy(code, [from], prefixes.saturating, variant);
  }
  if (target === "i32") return followedBy(code, [from], conversions.wrap);
  return followedBy(code, [from], from.type === "i32" ? conversions.extendSigned : conversions.extendUnsigned);
}

/** WebAssembly traps on a zero divisor, and on the most negative number divided by -1. */
function divided(code: Code, name: "div" | "rem", type: MachineType, a: Operand, b: Operand): Push {
  const opcode = scalarOps[type][name] as number;
  const mayOverflow = name === "div" && !isUnsigned(type);
  if (b.value !== undefined && Number(b.value) !== 0 && !(mayOverflow && Number(b.value) === -1)) {
    return followedBy(code, [a, b], opcode);
  }
  const valueType = valueTypeOf(type) as "i32" | "i64";
  const divisor = { type, push: code.keep(valueType, b.push) };
  if (!mayOverflow) {
    const zero: Operand = { type: "bool", push: followedBy(code, [divisor], isZero[valueType]) };
    const nonzero = scalarOperation(code, "or", type, [divisor, scalarOperation(code, "convert", type, [zero])]);
    return followedBy(code, [a, nonzero], opcode);
  }
  const dividend = { type, push: code.keep(valueType, a.push) };
  const bits = isWide(type) ? "u64" : "u32";
  const shifted = scalarOperation(code, "add", bits, [{ ...divisor, type: bits }, constantOperand(code, bits, 1)]);
  const isSpecial = scalarOperation(code, "le", "bool", [shifted, constantOperand(code, bits, 1)]);
  return () => {
    followedBy(code, [isSpecial], control.if, valueTypes[valueType])();
    followedBy(code, [dividend, divisor], scalarOps[type].mul as number, control.else)();
    followedBy(code, [dividend, divisor], opcode, control.end)();
  };
}

/** Through a vector, so that a loop's last iterations round as the others do. */
function fused(code: Code, type: "f32" | "f64", args: readonly Operand[]): Push {
  return () => {
    for (const arg of args) {
      arg.push();
      code.vector(simd.splat[type]);
    }
    code.vector(simd.relaxedMulAdd[type]);
    code.vector(simd.extractLane[type]);
    code.byte(0);
  };
}

function composed(code: Code, name: Op, type: MachineType, args: readonly Operand[]): Push {
  const [a, b, c] = args;
  const make = (inner: Op, result: MachineType, ...operands: Operand[]): Operand =>
    scalarOperation(code, inner, result, operands);
  const whole = (of: MachineType, value: number): Operand => constantOperand(code, of, value);
  const kept = (operand: Operand): Operand => ({
    ...operand,
    push: code.keep(valueTypeOf(operand.type), operand.push),
  });
  const wide = (operand: Operand): Operand => make("convert", "u64", { ...operand, type: "u32" });
  switch (name) {
    case "select":
      return followedBy(code, [b, c, a], control.select);
    case "convert":
      return converted(code, type, a);
    case "bitcast":
      return isFloat(type) === isFloat(a.type)
        ? a.push
        : followedBy(code, [a], conversions.reinterpretAs[valueTypeOf(type)]);
    case "neg":
      return make("sub", type, whole(type, 0), a).push;
    case "not":
      return make("xor", type, a, whole(type, -1)).push;
    case "floor":
    case "ceil":
    case "trunc":
      return a.push;
    case "abs": {
      if (isUnsigned(type)) return a.push;
      const x = kept(a);
      return make("max", type, x, make("neg", type, x)).push;
    }
    case "min":
    case "max": {
      const [x, y] = [kept(a), kept(b)];
      return make("select", type, name === "min" ? make("lt", "bool", x, y) : make("lt", "bool", y, x), x, y).push;
    }
    case "mulAdd":
      return isFloat(type) && code.relaxedSimd
        ? fused(code, type, args)
        : make("add", type, make("mul", type, a, b), c).push;
    case "mulHi":
      return make("highWord", type, make("mul", "u64", wide(a), wide(b))).push;
    case "lowWord":
      return make("convert", type, make("bitcast", "u64", a)).push;
    case "highWord":
      return make("convert", type, make("shr", "u64", make("bitcast", "u64", a), whole("u64", 32))).push;
    case "fromWords":
      return make("bitcast", type, make("or", "u64", make("shl", "u64", wide(a), whole("u64", 32)), wide(b))).push;
    default:
      throw new Error(`WebAssembly has no "${name}" on ${a?.type}.`);
  }
}

/** The result pushes each operand at most once. */
export function scalarOperation(code: Code, name: Op, type: MachineType, args: readonly Operand[]): Operand {
  if ((name === "div" || name === "rem") && !isFloat(type)) {
    return { type, push: divided(code, name, type, args[0], args[1]) };
  }
  const opcode = scalarOps[args[0].type][name];
  return { type, push: opcode === undefined ? composed(code, name, type, args) : followedBy(code, args, opcode) };
}
