// Vectors and matrices as the BLAS kernels see them.
import { type DType, type Element, parallelFor, type View } from "@granum/core";
import {
  type AnyView,
  arithmeticOf,
  type Call,
  isView,
  type Mode,
  requireOperand,
  requireShape,
  type Scalar,
  same,
} from "../common/index.js";

/** A vector, or a matrix whose columns are the vectors. */
export type Columns<D extends DType> = View<D, 1> | View<D, 2>;

/** A scalar, or, with a matrix, a vector that holds one for each column. */
export type Coefficient<D extends DType> = Scalar<D> | View<D, 1>;

/** Element `i` of column `j`. A vector is its own column 0. */
export function at<D extends DType>(x: Columns<D>, i: number, j: number): Element<D> {
  "use kernel";
  return x.rank === 1 ? x[i] : x[i][j];
}

export function put<D extends DType>(x: Columns<D>, i: number, j: number, value: Element<D>): void {
  "use kernel";
  if (x.rank === 1) x[i] = value;
  else x[i][j] = value;
}

/** Checks that all are vectors, or all matrices, of the first one's type and shape. */
export function requireColumns(routine: string, views: Readonly<Record<string, AnyView>>): void {
  const [[firstName, first], ...others] = Object.entries(views);
  requireOperand(routine, firstName, first, first?.rank === 2 ? 2 : 1);
  const wanted = { dtype: first.dtype, extents: first.extents, reason: `as ${firstName} has` };
  for (const [name, other] of others) requireShape(routine, name, other, wanted);
}

/** Gives a function that reads column `j`'s coefficient inside a kernel that writes `output`. */
export function coefficientReader<D extends DType>(
  call: Call,
  name: string,
  coefficient: Coefficient<D>,
  output: Columns<D>,
): (j: number) => Element<D> {
  if (output.rank === 1 || !isView(coefficient) || coefficient.rank !== 1)
    return call.scalar(name, coefficient as Scalar<D>, output.dtype, output);
  const wanted = { dtype: output.dtype, extents: [output.extents[1]], reason: "one for each column" };
  requireShape(call.routine, name, coefficient, wanted);
  const each = call.apartFrom(name, coefficient as View<D>, output);
  return (j: number): Element<D> => {
    "use kernel";
    return each[j];
  };
}

/** Runs `body`, which must start with "use kernel", for each element of `x`. */
export function forEachElement<D extends DType>(call: Call, x: Columns<D>, body: (i: number, j: number) => void): void {
  if (x.rank === 1) parallelFor(call.label, call.range(x.size), (i) => body(i, 0));
  else parallelFor(call.label, call.grid(...x.extents), body);
}

/** A matrix after its mode: transposing is a change of strides, which leaves only the conjugate to the kernel. */
export interface Operand<D extends DType> {
  readonly matrix: View<D, 2>;
  readonly conjugate: boolean;
}

export function operandOf<D extends DType>(matrix: View<D, 2>, mode: Mode = "N"): Operand<D> {
  const conjugate = (mode === "H" || mode === "C") && arithmeticOf(matrix.dtype).isComplex;
  return { matrix: mode === "N" ? matrix : matrix.transpose(), conjugate };
}

export function transposed<D extends DType>({ matrix, conjugate }: Operand<D>): Operand<D> {
  return { matrix: matrix.transpose(), conjugate };
}

export type Span = readonly [begin: number, end: number];

export function blockOf<D extends DType>({ matrix, conjugate }: Operand<D>, rows: Span, columns: Span): Operand<D> {
  return { matrix: matrix.subview(rows, columns), conjugate };
}

/** Gives a function that reads the operand's elements inside a kernel. */
export function elementReader<D extends DType>({
  matrix,
  conjugate,
}: Operand<D>): (i: number, j: number) => Element<D> {
  const adjust = conjugate ? arithmeticOf(matrix.dtype).conj : same;
  return (i: number, j: number): Element<D> => {
    "use kernel";
    return adjust(matrix[i][j]);
  };
}

/** Whether a row's elements lie closer together in memory than a column's. */
export function runsAlongRows<D extends DType>({ extents, strides }: View<D, 2>): boolean {
  return extents[0] === 1 || (extents[1] !== 1 && strides[1] <= strides[0]);
}
