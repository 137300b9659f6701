// Numbers: wholes keep JavaScript's value, f64 keeps its bits, and f32 rounds at each step.
import { f32, f64, i32, mulAdd, parallelFor, parallelReduce, rangePolicy, u32, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import {
  allPairs,
  elementsOf,
  evaluate,
  expectAsJavaScript,
  expectClose,
  expectError,
  onEverySpace,
  randomReals,
} from "../support/index.js";

const reals = allPairs([
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  3.5,
  0.1,
  0.49999999999999994,
  1 / 3,
  7e9,
  -(2 ** 53),
  1e300,
  -1e-300,
  5e-324,
  2.2250738585072014e-308,
  Number.MAX_VALUE,
  Infinity,
  -Infinity,
  NaN,
]);
const integers = allPairs([0, 1, -1, 2, -7, 6, 31, 32, 46341, 65536, -1045000, 123456789, 2 ** 31 - 1, -(2 ** 31)]);

const onReals = {
  "a + b": (a, b) => a + b,
  "a - b": (a, b) => a - b,
  "a * b": (a, b) => a * b,
  "a / b": (a, b) => a / b,
  "a % b": (a, b) => a % b,
  "a * b + a, unfused": (a, b) => a * b + a,
  sqrt: (a) => Math.sqrt(a),
  "a ** 2": (a) => a ** 2,
  "min and max": (a, b, i) => (i & 1 ? Math.min(a, b) : Math.max(a, b)),
  "abs and negation": (a, b) => -Math.abs(a) * b,
};
const wholeOfReals = {
  rounding: (a, _, i) => [Math.floor(a), Math.ceil(a), Math.round(a), Math.trunc(a), Math.sign(a)][i % 5],
  fround: (a) => Math.fround(a),
  comparisons: (a, b) => (a < b) + 2 * (a <= b) + 4 * (a === b) + 8 * (a !== b) + 16 * (a > b) + 32 * !(a >= b),
  "Number's tests": (a) =>
    Number.isNaN(a) + 2 * Number.isFinite(a) + 4 * Number.isInteger(a) + 8 * Number.isSafeInteger(a),
  "conversions to 32 bits": (a, b) => (a | 0) + (b >>> 0),
};
const onIntegers = {
  "sums and products beyond 32 bits": (a, b) => a * b + a - b,
  "a remainder": (a, b) => a % b,
  "a real quotient": (a, b) => (b === 0 ? 0 : a / b),
  "floored and truncated quotients": (a, b) => (b === 0 ? a / b : Math.floor(a / b) * 3 + ((a / b) | 0)),
  "bit operations": (a, b) => (a & b) + 2 * (a | b) + 4 * (a ^ ~b),
  shifts: (a, b) => (a << b) + 3 * (a >> b) + 5 * (a >>> b),
  "imul, clz32, abs and negation": (a, b) => Math.imul(a, b) + Math.clz32(a) + Math.abs(a) + -b,
  "a generator's step": (s) => (s * 1103515245 + 12345) | 0,
};

onEverySpace("numbers", (space) => {
  it.each(Object.entries(onReals))("gives JavaScript's bits for %s in f64", async (_, formula) => {
    const { actual, expected } = await evaluate(formula, reals);
    expect(actual).toEqual(expected);
  });
  it.each(Object.entries(wholeOfReals))("gives JavaScript's value for %s", (_, formula) =>
    expectAsJavaScript(formula, reals),
  );
  it.each(Object.entries(onIntegers))("gives JavaScript's value for %s on i32", (_, formula) =>
    expectAsJavaScript(formula, { ...integers, input: i32, output: f64 }),
  );

  it("compares f32 with constants on either side, NaN and infinities included", () => {
    const sizes = [0, 1e-30, 2.4999998, 2.5, 2.5000002, 3e38, Infinity];
    const a = [NaN, ...sizes, ...sizes.map((size) => -size)];
    const bitsOf = (x) =>
      [x > 0, x >= 0, x < 0, x <= 0, x > 2.5, x >= 2.5, x < 2.5, x < -2.5, x <= -2.5, x > -2.5, x > Infinity].reduce(
        (word, holds) => 2 * word + (holds ? 1 : 0),
        0,
      );
    return expectAsJavaScript(bitsOf, { a, input: f32, output: i32 });
  });

  it("treats u32 as unsigned", () =>
    expectAsJavaScript((a, b) => (a > b ? a - b : Math.floor(b / 3) + (b % 7)), { ...integers, input: u32 }));

  it("tells whole from real by value and use", async () => {
    const [m, four, top, bottom] = [6, 4, -1045000, -2042500];
    const out = view("out", f64, [6]);
    parallelFor("remainder", rangePolicy(6, 7), (i) => {
      out[0] = i % m;
      out[1] = -1045000 / -2042500;
      out[2] = 1.0 / 2.0;
      out[3] = (i - 5) / four;
      out[4] = top / bottom;
      out[5] = i % (m - 6);
    });
    expect(await elementsOf(out)).toEqual([0, 1045000 / 2042500, 0.5, 0.25, 1045000 / 2042500, NaN]);
  });

  it("keeps wholes exact in an f32 kernel", async () => {
    const [n, s] = [821892087, 123456789];
    const x = viewFrom("x", f32, [0.5]);
    const out = view("out", i32, [3]);
    parallelFor("exact", rangePolicy(46339, 46340), (i) => {
      x[0] *= 3;
      out[0] = n * 2;
      out[1] = (s * 1103515245 + 12345) | 0;
      out[2] = i * i;
    });
    expect(await elementsOf(out)).toEqual([1643784174, 231794736, 46339 ** 2]);
  });

  it("lets a factorial pass 64 bits", () =>
    expectAsJavaScript((_a, _b, i) => {
      let product = 1;
      for (let k = 2; k <= i % 26; k++) product *= k;
      return product;
    }));

  it("refuses a fractional index, and one that only wraps into range", async () => {
    const x = view("x", f64, [4]);
    await expectError(() => parallelReduce("half", 2, (i) => x[i / 2]), "bounds", '"x"', "0.5");
    await expectError(() => parallelReduce("wrap", 2, (i) => x[i * 65536 * 65536]), "bounds", '"x"', "4294967296");
    expect(await parallelReduce("even", 4, (i) => x[(2 * i) / 2] + 1)).toBe(4);
  });

  it.each([
    ["f32", f32, false],
    ["f64", f64, false],
    ["f32 with fastMath", f32, true],
    ["f64 with fastMath", f64, true],
  ])("replaces NaN by 0 in %s", async (_, dtype, fastMath) => {
    const x = viewFrom("x", dtype, [NaN, 1, NaN, 2, NaN, 3]);
    parallelFor("clean", rangePolicy(0, 6, { fastMath }), (i) => {
      if (i < 2 ? Number.isNaN(x[i]) : i < 4 ? x[i] !== x[i] : !(x[i] > 0)) x[i] = 0;
    });
    expect(await elementsOf(x)).toEqual([0, 1, 0, 2, 0, 3]);
  });

  it("gives NaN for (-4) ** 1.5", async () => {
    const { actual } = await evaluate((a, b) => a ** b, { a: [-4, -2, 4], b: [1.5, 3, 0.5] });
    expectClose(actual, [NaN, -8, 2], 5e-16);
  });

  it("compares and orders NaN and infinity in f32", () =>
    expectAsJavaScript(
      (a, b, i) => (i % 3 === 0 ? Math.min(a, b) : i % 3 === 1 ? Math.max(a, b) : (a < b) + 2 * (a === b)),
      {
        ...allPairs([NaN, Infinity, -Infinity, 1.5, -2, 0, 7]),
        input: f32,
      },
    ));

  it("rounds each step of an f32 kernel", async () => {
    const [a, b] = [randomReals(67, 1, 1, 9), randomReals(67, 2, 1, 9)];
    const { actual, expected } = await evaluate((p, q) => (p * q + 0.1) / q, { a, b, input: f32 });
    const round = Math.fround;
    const stepwise = a.map((p, i) => round(round(round(round(p) * round(b[i])) + round(0.1)) / round(b[i])));
    if (space.name === "webgpu") expectClose(actual, stepwise, 2 ** -21);
    else expect(actual).toEqual(space.name === "debug" ? expected : stepwise);
  });

  it("computes in f64 on f32 views when asked", () =>
    expectAsJavaScript((a, b) => a + 1e9 + b - 1e9, { input: f32, policy: { precision: "f64" } }));

  it("has mulAdd", async () => {
    const { actual, expected } = await evaluate((a, b) => mulAdd(a, b, 0.3));
    expectClose(actual, expected, 2 ** -51);
  });
});
