import {
  type Constant,
  constant,
  convert,
  decodeWords,
  type Expr,
  encodeWords,
  type IntegerType,
  i32,
  literal,
  number,
  type Op,
  op,
  Rewriter,
  value,
} from "@granum/compiler/ir";
import { describe, expect, it } from "vitest";
import { seeded } from "../../../test/support/data.js";

const known = (expr: Expr) => (expr as Constant).value;

describe("constant folding", () => {
  it("gives JavaScript's values, but no -0 for wholes", () => {
    expect(known(op("mul", [number(0), number(-1)]))).toBe(0);
    expect(known(op("rem", [number(-4), number(2)]))).toBe(0);
    expect(known(op("neg", [number(0)]))).toBe(-0);
    expect(known(op("mul", [number(0), number(-0.5)]))).toBe(-0);
    expect(known(op("rem", [number(7), number(0)]))).toBe(Number.NaN);
    expect(known(op("or", [number(2 ** 40 + 5.5), number(0)]))).toBe(5);
    expect(known(op("ushr", [number(-1), number(32)]))).toBe(2 ** 32 - 1);
  });

  it("folds a power only when it is exact", () => {
    expect(known(op("pow", [number(3), number(33)]))).toBe(5559060566555523);
    expect(known(op("pow", [number(2), number(-1074)]))).toBe(Number.MIN_VALUE);
    expect(op("pow", [number(3), number(35)]).kind).toBe("operation");
  });

  it("wraps machine integers, and leaves a division by 0n to run time", () => {
    expect(known(op("mul", [i32(65537), i32(65537)]))).toBe(131073);
    expect(known(op("shr", [literal("u64", -1), literal("u64", 124)]))).toBe(15n);
    expect(op("div", [constant("bigint", 1n), constant("bigint", 0n)]).kind).toBe("operation");
  });
});

it("peepholes change no integer's value", () => {
  const random = seeded(5);
  const pick = <T>(options: readonly T[]) => options[Math.floor(random() * options.length)];
  const types: IntegerType[] = ["i32", "u32", "i64", "u64"];
  const ops: Op[] = ["add", "add", "sub", "sub", "mul", "and", "or", "xor", "min", "max", "shl", "shr", "div", "rem"];
  const sample = (type: IntegerType) =>
    convert(type, literal("i64", pick([0, 1, -1, 2, 8, 32, -7, 2 ** 31, 2 ** 32 - 1, -(2 ** 40)])));
  for (let round = 0; round < 1500; round++) {
    const inputs = new Map(types.map((type) => [type, [value(type), sample(type)]]));
    // Builds each expression twice: over unknowns, where peepholes apply, and over constants, where none does.
    const build = (type: IntegerType, depth: number): Expr[] => {
      if (depth === 0) return random() < 0.5 ? (inputs.get(type) as Expr[]) : Array(2).fill(sample(type));
      if (random() < 0.3) return build(pick(types), depth - 1).map((side) => convert(type, side));
      const [name, a, b] = [pick(ops), build(type, depth - 1), build(type, Math.floor(random() * depth))];
      return a.map((side, k) => op(name, [side, b[k]]));
    };
    const [symbolic, direct] = build(pick(types), 4);
    const rewriter = new Rewriter();
    for (const [unknown, given] of inputs.values()) rewriter.bind(unknown, given);
    expect(known(rewriter.expr(symbolic))).toBe(known(direct));
  }
});

it("words carry every machine type", () => {
  const values = [
    constant("bool", true),
    i32(-5),
    literal("u32", -5),
    literal("f32", 0.1),
    literal("f64", -0.1),
    literal("i64", -(2 ** 40)),
    literal("u64", -2),
  ];
  const words = values.flatMap(encodeWords).map(known) as number[];
  expect(
    decodeWords(
      values.map(({ type }) => type),
      words,
    ),
  ).toEqual(values.map(known));
});
