// Checks on a routine's arguments, made before it writes anything.
import { type DType, f32, f64, GranumError, overlaps, type View } from "@granum/core";

/** The parts of a view that do not depend on its element type or rank. */
export interface AnyView {
  readonly label: string;
  readonly dtype: DType;
  readonly rank: number;
  readonly size: number;
}

export function isView(value: unknown): value is AnyView {
  return typeof value === "object" && value !== null && "extents" in value && "dtype" in value;
}

export function requireReal(routine: string, name: string, dtype: DType): void {
  if (dtype === f32 || dtype === f64) return;
  throw new GranumError("argument", `${routine}: ${name} holds ${dtype.name}. Use f32 or f64.`);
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

/** Checks that `x` and `y` are real vectors of one type and size. */
export function requireAlike<D extends DType>(routine: string, x: View<D>, y: View<D>, names = ["x", "y"]): void {
  requireView(routine, names[0], x, 1);
  requireReal(routine, `${names[0]} ("${x.label}")`, x.dtype);
  requireVector(routine, names[1], y, { dtype: x.dtype, size: x.size, reason: `as ${names[0]} has` });
}

/** An element-wise routine may work in place, but not on a shifted copy of its output. */
export function requireSameOrSeparate<D extends DType>(routine: string, input: View<D>, output: View<D>): void {
  if (input === output || !overlaps(input, output)) return;
  const startTogether = overlaps(input.subview([0, 1]), output.subview([0, 1]));
  if (!startTogether || (input.size > 1 && input.strides[0] !== output.strides[0]))
    requireSeparate(routine, input, output);
}

export function requireSeparate<D extends DType>(routine: string, input: View<D>, output: View<D>): void {
  if (!overlaps(input, output)) return;
  throw new GranumError(
    "argument",
    `${routine}: the output "${output.label}" shares elements with the input "${input.label}". Use a separate view.`,
    { view: output.label },
  );
}
