// Inner products and sums.
import type { Element, View } from "@granum/core";
import { arithmeticOf, type Field, type RoutineOptions, same } from "../common/index.js";
import { sumOf } from "./fold-lines.js";
import { type Into, type ReduceOptions, reduceColumns } from "./level1/reduce.js";
import { at, type Columns } from "./operands.js";

/** An inner product of two vectors, or of each pair of columns. */
export interface InnerProduct {
  <D extends Field>(x: View<D>, y: View<D>, options: Into<D, 0>): void;
  <D extends Field>(x: View<D, 2>, y: View<D, 2>, options: Into<D, 1>): void;
  <D extends Field>(x: View<D>, y: View<D>, options?: RoutineOptions): Promise<Element<D>>;
  <D extends Field>(x: View<D, 2>, y: View<D, 2>, options?: RoutineOptions): Promise<Element<D>[]>;
}

function innerProduct(routine: string, conjugate: boolean): InnerProduct {
  return ((x: Columns<Field>, y: Columns<Field>, options?: ReduceOptions) =>
    reduceColumns(routine, { x, y }, options, () => {
      const math = arithmeticOf(x.dtype);
      const adjust = conjugate ? math.conj : same;
      const term = (i: number, j: number): Element<Field> => {
        "use kernel";
        return math.mul(adjust(at(x, i, j)), at(y, i, j));
      };
      return { fold: sumOf(x.dtype), term };
    })) as InnerProduct;
}

/** The sum of `conj(x[i]) * y[i]`. */
export const dot: InnerProduct = innerProduct("dot", true);

/** The sum of `x[i] * y[i]`, with no conjugate. */
export const dotu: InnerProduct = innerProduct("dotu", false);

/** The sum of the elements of a vector, or of each column. */
export function sum<D extends Field>(x: View<D>, options: Into<D, 0>): void;
export function sum<D extends Field>(x: View<D, 2>, options: Into<D, 1>): void;
export function sum<D extends Field>(x: View<D>, options?: RoutineOptions): Promise<Element<D>>;
export function sum<D extends Field>(x: View<D, 2>, options?: RoutineOptions): Promise<Element<D>[]>;
export function sum(x: Columns<Field>, options?: ReduceOptions): Promise<unknown> | undefined {
  const term = (i: number, j: number): Element<Field> => {
    "use kernel";
    return at(x, i, j);
  };
  return reduceColumns("sum", { x }, options, () => ({ fold: sumOf(x.dtype), term }));
}
