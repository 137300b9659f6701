// BLAS on every space, against plain JavaScript.
import { ALL, f32, f64, view, viewFrom } from "@granum/core";
import { axpby, dot } from "@granum/kernels";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomReals } from "../../../test/support/index.js";

onEverySpace("dot and axpby", () => {
  it.each([0, 1, 259])("match plain loops on %i strided elements", async (n) => {
    const [xs, ys] = [randomReals(2 * n, 1), randomReals(n, 2)];
    const x = viewFrom("x", f64, xs, { extents: [n, 2], layout: "right" }).subview(ALL, 1);
    const y = viewFrom("y", f64, ys);
    expect(await dot(x, y)).toBeCloseTo(
      ys.reduce((sum, value, i) => sum + value * xs[2 * i + 1], 0),
      12,
    );
    axpby(1.5, x, -0.3, y);
    expect(await elementsOf(y)).toEqual(ys.map((value, i) => 1.5 * xs[2 * i + 1] + -0.3 * value));
  });

  it("keep scalars in views, work in place, and overwrite NaN when beta is 0", async () => {
    const x = viewFrom("x", f32, [1, -2, 3]);
    const y = viewFrom("y", f32, [Number.NaN, Infinity, 5]);
    const [alpha, zero] = [view("alpha", f32, []), view("zero", f32, [])];
    dot(x, x, { into: alpha });
    axpby(alpha, x, zero, y);
    expect(await elementsOf(y)).toEqual([14, -28, 42]);
    axpby(2, x, 1, x);
    expect(await elementsOf(x)).toEqual([3, -6, 9]);
  });

  it("refuse operands that do not fit", async () => {
    const x = viewFrom("x", f64, [1, 2, 3]);
    await expectError(() => dot(x, view("short", f64, [2])), "shape", '"short"', "must have 3");
    await expectError(() => dot(x, view("single", f32, [3])), "shape", "must hold f64");
    await expectError(() => dot([1], x), "argument", "x is not a view");
    await expectError(() => axpby("2", x, 0, x), "argument", "alpha must be a number");
    await expectError(() => axpby(1, x.subview([0, 2]), 0, x.subview([1, 3])), "argument", "shares elements");
  });
});
