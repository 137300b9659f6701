// Every operation of the IR, as C, against the constant folder, which is plain JavaScript. Each vector width and each
// compiler spells some of them differently.
import { spawnSync } from "node:child_process";
import { constant, op, parameter, value } from "@granum/compiler/ir";
import { hostBuffer, hostMemory } from "@granum/core/backend";
import { createBackend } from "@granum/native";
import { afterEach, describe, expect, test, vi } from "vitest";

const arrays = {
  ...{ i32: Int32Array, u32: Uint32Array, f32: Float32Array },
  ...{ i64: BigInt64Array, u64: BigUint64Array, f64: Float64Array },
};
const reals = [0, -0, 1, -1, 2.5, -7.25, 1e-42, 5e-324, 3e9, 16777217, Infinity, -Infinity, NaN];
const wholes = [0, 1, -1, 2, 7, -13, 31, 32, 65, 2 ** 31 - 1, -(2 ** 31), 123456789, -987654321];
const bigs = [...wholes.slice(0, 9).map(BigInt), 2n ** 63n - 1n, -(2n ** 63n), 0x123456789abcdefn, -(3n ** 35n)];
const isFloat = (type) => type[0] === "f";
const samplesOf = (type) => arrays[type].from(isFloat(type) ? reals : type.endsWith("64") ? bigs : wholes);
const count = reals.length ** 2;

/** Expressions in `a` and `b`. Divisors and converted floats are first brought to where a result is defined. */
function casesOf(type, a, b) {
  const small = (number, of = type) => constant(of, of.endsWith("64") && !isFloat(of) ? BigInt(number) : number);
  const flag = (test) => op("convert", [test], "i32");
  const [less, differs] = [op("lt", [a, b]), op("ne", [a, small(1)])];
  const others = Object.keys(arrays).filter((other) => other !== type);
  const inRange = op("select", [op("lt", [op("abs", [a]), small(100)]), op("abs", [a]), small(3)]);
  const convertible = (to) => {
    if (isFloat(type)) return isFloat(to) ? a : inRange;
    // JavaScript can only round a wide integer to f32 twice, by way of f64.
    return to === "f32" && type.endsWith("64") ? op("shr", [a, small(20)]) : a;
  };
  const cases = [
    ...["add", "sub", "mul", "min", "max"].map((name) => op(name, [a, b])),
    ...["min", "max", "div"].map((name) => op(name, [a, small(7)])),
    ...["neg", "abs"].map((name) => op(name, [a])),
    ...["lt", "le", "eq", "ne"].map((name) => flag(op(name, [a, b]))),
    ...["and", "or", "xor", "eq"].map((name) => flag(op(name, [less, differs]))),
    ...others.map((to) => op("select", [op("not", [less]), small(4, to), small(9, to)])),
    ...others.map((to) => op("convert", [convertible(to)], to)),
  ];
  if (type.endsWith("64")) {
    const words = ["highWord", "lowWord"].map((name) => op(name, [a], "u32"));
    cases.push(...words, op("fromWords", words.toReversed(), "u64"));
  } else cases.push(op("bitcast", [a], type === "u32" ? "i32" : "u32"));
  if (isFloat(type)) {
    const rounded = ["sqrt", "floor", "ceil", "trunc"].map((name) => op(name, [a]));
    return [...cases, ...rounded, op("div", [a, b]), op("mulAdd", [inRange, small(2), b])];
  }
  const divisor = op("add", [op("and", [b, small(63)]), small(1)]);
  return [
    ...cases,
    ...["and", "or", "xor", "shl", "shr", ...(type === "u32" ? ["mulHi"] : [])].map((name) => op(name, [a, b])),
    ...["not", "clz", "popcount"].map((name) => op(name, [a])),
    ...["div", "rem"].map((name) => op(name, [a, divisor])),
    // Any value will do for a zero divisor or an overflow, but the process must live.
    ...["div", "rem"].map((name) => op("select", [op("lt", [small(0), b]), op(name, [a, b]), a])),
    op("shr", [a, small(5)]),
  ];
}

function runCases(backend, type, end = count) {
  const [i, a, b] = [value("i32", "i"), value(type, "a"), value(type, "b")];
  const cases = casesOf(type, a, b);
  const types = [type, type, ...cases.map((expr) => expr.type)];
  const blocks = types.map(() => hostMemory.allocate(8 * count, true));
  const data = types.map((scalar, k) => new arrays[scalar](hostBuffer(), blocks[k].address, count));
  const buffers = types.map((scalar, view) => ({
    ...{ kind: "view", name: "x", scalar, pitch: arrays[scalar].BYTES_PER_ELEMENT },
    ...{ view, alias: view, byteOffset: 0 },
  }));
  const samples = samplesOf(type);
  for (let k = 0; k < count; k++) {
    data[0][k] = samples[k % samples.length];
    data[1][k] = samples[Math.floor(k / samples.length)];
  }
  const body = [
    ...[a, b].map((result, k) => ({ kind: "load", result, buffer: buffers[k], index: i })),
    ...cases.map((value, k) => ({ kind: "store", buffer: buffers[k + 2], index: i, value })),
  ];
  const [begin, last] = [0, 1].map((slot) => [parameter("i32", slot, "bound")]);
  const compiled = backend.compile({
    pattern: { kind: "pattern", level: "range", indices: [i], begin, end: last, body },
    ...{ epilogue: [], results: [], resultTypes: [], sites: [], precision: "f64", fastMath: false, unchecked: false },
    ...{ valueCount: 2, viewCount: types.length },
  });
  const views = blocks.map((block) => ({ allocation: { block }, byteOffset: 0 }));
  compiled.launch({ label: "operations", values: Float64Array.of(0, end), views });
  const results = data.map((array) => [...array]);
  const { code } = compiled.explain();
  compiled.dispose();
  for (const block of blocks) hostMemory.free(block);
  return { results, code, cases };
}

function expectRight({ results: [as, bs, ...outputs], cases }, type) {
  for (let k = 0; k < count; k++) {
    casesOf(type, constant(type, as[k]), constant(type, bs[k])).forEach((folded, c) => {
      if (Object.is(outputs[c][k], folded.value)) return;
      expect(outputs[c][k], `case ${c}, ${cases[c].op} of ${as[k]} and ${bs[k]}`).toBe(folded.value);
    });
  }
}

const hasClang = spawnSync("clang", ["--version"]).status === 0;
const builds = [
  { title: "for this processor" },
  ...(process.arch === "x64" ? [{ title: "for the first x86-64", flags: ["-march=x86-64"] }] : []),
  ...(hasClang ? [{ title: "by Clang", compiler: "clang" }] : []),
];

afterEach(() => vi.unstubAllEnvs());

describe.each(builds)("built $title", ({ title: _, ...options }) => {
  test.each(Object.keys(arrays))("operations on %s", async (type) => {
    vi.stubEnv("GRANUM_VECTORISE", "always");
    const backend = await createBackend({ ...options, threads: 1 });
    const outcome = runCases(backend, type);
    await backend.close();
    expect(outcome.code).toContain("vector_size");
    expectRight(outcome, type);
  });
});

test.runIf(process.arch === "x64")("every operation builds for AVX-512, which this processor may lack", async () => {
  vi.stubEnv("GRANUM_VECTORISE", "always");
  const backend = await createBackend({ flags: ["-march=skylake-avx512"], threads: 1 });
  for (const type of ["f32", "f64", "u32"]) expect(runCases(backend, type, 0).code).toContain("vector_size(64)");
  await backend.close();
});
