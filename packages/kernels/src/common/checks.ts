// Checks on a routine's arguments, made before it writes anything.
import { type DType, f32, f64, GranumError, overlaps, type View } from "@granum/core";
import { isComplex } from "./arithmetic.js";
import type { Mode } from "./types.js";

/** The parts of a view that do not depend on its element type or rank. */
export interface AnyView {
  readonly label: string;
  readonly dtype: DType;
  readonly rank: number;
  readonly size: number;
  readonly extents: readonly number[];
}

export function isView(value: unknown): value is AnyView {
  return typeof value === "object" && value !== null && "extents" in value && "dtype" in value;
}

export function requireReal(routine: string, name: string, dtype: DType): void {
  if (dtype === f32 || dtype === f64) return;
  throw new GranumError("argument", `${routine}: ${name} holds ${dtype.name}. Use f32 or f64.`);
}

export function requireField(routine: string, name: string, dtype: DType): void {
  if (dtype === f32 || dtype === f64 || isComplex(dtype)) return;
  throw new GranumError("argument", `${routine}: ${name} holds ${dtype.name}. Use f32, f64, c64 or c128.`);
}

/** Checks a one-letter argument, which BLAS takes in either case, and gives it as a capital. */
export function requireChoice<C extends string>(routine: string, name: string, value: C, choices: readonly C[]): C {
  const choice = typeof value === "string" ? (value.toUpperCase() as C) : value;
  if (choices.includes(choice)) return choice;
  const list = choices.map((each) => `"${each}"`).join(", ");
  throw new GranumError("argument", `${routine}: ${name} is "${String(value)}", but must be one of ${list}.`);
}

export function requireMode(routine: string, mode: Mode, name = "mode"): Mode {
  return requireChoice(routine, name, mode, ["N", "T", "H", "C"]);
}

/** Checks that `value` is a view of this rank and, if one is given, of this element type. */
export function requireView(routine: string, name: string, value: unknown, rank: number, dtype?: DType): void {
  if (!isView(value)) {
    throw new GranumError("argument", `${routine}: ${name} is not a view. Make one with view() or viewFrom().`);
  }
  const subject = `${routine}: ${name} ("${value.label}")`;
  const details = { view: value.label };
  if (value.rank !== rank) {
    throw new GranumError("shape", `${subject} has rank ${value.rank}, but must have rank ${rank}.`, details);
  }
  if (dtype && value.dtype !== dtype) {
    throw new GranumError("shape", `${subject} holds ${value.dtype.name}, but must hold ${dtype.name}.`, details);
  }
}

/** `reason` says where the wanted size comes from. */
export function requireVector<D extends DType>(
  routine: string,
  name: string,
  vector: View<D>,
  wanted: { dtype: DType; size: number; reason: string },
): void {
  requireView(routine, name, vector, 1, wanted.dtype);
  if (vector.size === wanted.size) return;
  throw new GranumError(
    "shape",
    `${routine}: ${name} ("${vector.label}") has ${vector.size} elements, but must have ${wanted.size}, ${wanted.reason}.`,
    { view: vector.label },
  );
}

/** Checks that `value` is a view of this element type and these extents. `reason` says where they come from. */
export function requireShape(
  routine: string,
  name: string,
  value: AnyView,
  wanted: { dtype: DType; extents: readonly number[]; reason: string },
): void {
  requireView(routine, name, value, wanted.extents.length, wanted.dtype);
  if (wanted.extents.every((extent, dimension) => extent === value.extents[dimension])) return;
  const [actual, needed] = [value.extents, wanted.extents].map((extents) => extents.join(" x "));
  throw new GranumError(
    "shape",
    `${routine}: ${name} ("${value.label}") has extents ${actual}, but must have ${needed}, ${wanted.reason}.`,
    { view: value.label },
  );
}

/** Checks that `value` is a view of this rank, of f32, f64, c64 or c128. */
export function requireOperand(routine: string, name: string, value: AnyView, rank: number): void {
  requireView(routine, name, value, rank);
  requireField(routine, `${name} ("${value.label}")`, value.dtype);
}

export function requireSquare(routine: string, name: string, matrix: AnyView): void {
  requireOperand(routine, name, matrix, 2);
  const [rows, columns] = matrix.extents;
  if (rows === columns) return;
  const message = `${routine}: ${name} ("${matrix.label}") is ${rows} x ${columns}, but must be square.`;
  throw new GranumError("shape", message, { view: matrix.label });
}

/** Checks that `x` and `y` are real or complex vectors of one type and size. */
export function requireAlike<D extends DType>(routine: string, x: View<D>, y: View<D>, names = ["x", "y"]): void {
  requireOperand(routine, names[0], x, 1);
  requireVector(routine, names[1], y, { dtype: x.dtype, size: x.size, reason: `as ${names[0]} has` });
}

/** Whether two views of any element type and rank share an element. */
export function shareElements(a: AnyView, b: AnyView): boolean {
  return overlaps(a as View, b as View);
}

/** An element-wise routine may work in place, but not on a shifted copy of its output. The extents must agree. */
export function requireSameOrSeparate(routine: string, input: AnyView, output: AnyView): void {
  if (input === output || !shareElements(input, output)) return;
  const [from, to] = [input, output] as View<DType, number>[];
  const origin = from.extents.map(() => 0);
  const startTogether = overlaps(from.subview(...origin), to.subview(...origin));
  const stepTogether = from.extents.every((extent, d) => extent === 1 || from.strides[d] === to.strides[d]);
  if (!startTogether || !stepTogether) requireSeparate(routine, input, output);
}

export function requireSeparate(routine: string, input: AnyView, output: AnyView): void {
  if (!shareElements(input, output)) return;
  throw new GranumError(
    "argument",
    `${routine}: the output "${output.label}" shares elements with the input "${input.label}". Use a separate view.`,
    { view: output.label },
  );
}
