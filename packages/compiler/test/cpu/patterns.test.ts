// Ranges, reductions, scans and teams, lowered and run.
import { planBlocks } from "@granum/compiler/cpu";
import { add, constant, convert, i32, mul, op, parameter, sub, u32, value } from "@granum/compiler/ir";
import { describe, expect, test } from "vitest";
import { arrays, eagerTarget, foldOf, kernelOf, load, run, scalarTarget, store, viewBuffer } from "./harness.js";

const sumOf = (term) => foldOf([term], [constant(term.type, 0)], ([a], [b]) => [add(a, b)]);
const asWords = { results: (totals) => totals.map((total) => op("bitcast", [total], "u32")) };
const asFloat = (words) => new Float32Array(words.buffer)[0];

/** Composes the maps x -> a x + b, which do not commute. */
const composition = (term) =>
  foldOf([u32(31), convert("u32", term)], [u32(1), u32(0)], ([a, b], [c, d]) => [mul(a, c), add(mul(b, c), d)], false);

function nested(level, end, out, fill) {
  const index = value("i32");
  const body = [];
  const fold = fill(index, body);
  out.push({ kind: "pattern", level, indices: [index], begin: [i32(0)], end: [end], body, fold: fold?.join && fold });
  return fold?.results?.[0];
}

describe("planBlocks", () => {
  const plan = (range, traits = {}) => {
    const rank = range.length / 2;
    const split = {
      order: [...Array(rank).keys()],
      tile: undefined,
      cost: 5,
      lanes: 8,
      folds: true,
      planSlot: 2 * rank,
      ...traits,
    };
    const args = Float64Array.from([...range, ...Array(2 + 2 * rank).fill(0)]);
    const blocks = planBlocks(split, args);
    const [boxes, boxesPerBlock, ...perDimension] = args.slice(2 * rank);
    const boxPoints = perDimension.reduce((product, side, k) => (k % 2 ? product : product * side), 1);
    return { blocks, boxes, boxesPerBlock, boxPoints };
  };

  test("keeps little work whole and spreads a few costly iterations", () => {
    expect(plan([5, 5]).blocks).toBe(0);
    expect(plan([0, 1000]).blocks).toBe(1);
    expect(plan([0, 4], { cost: 1e5 }).blocks).toBe(4);
    expect(plan([0, 64], { cost: 1e5 }).blocks).toBe(8);
  });

  test.each([[[-(2 ** 31), 2 ** 31 - 1]], [[0, 1e5, 0, 1e5]], [[0, 2, 0, 2e9, 0, 3]], [[0, 1e6, 0, 1e6]]])(
    "no accumulator takes more than 4096 values of %j",
    (range) => {
      const { blocks, boxes, boxesPerBlock, boxPoints } = plan(range);
      expect(Math.max(boxPoints, boxesPerBlock)).toBeLessThanOrEqual(4096);
      expect(blocks).toBe(Math.ceil(boxes / boxesPerBlock));
      expect(blocks).toBeGreaterThan(500);
    },
  );
});

describe.each([
  ["scalar", scalarTarget],
  ["vector", eagerTarget],
])("%s", (_, target) => {
  test.each([
    [[3, 70, 41], undefined],
    [[2, 9001, 3], undefined],
    [[1, 2, 20011], undefined],
    [
      [13, 17, 19],
      [4, 5, 8],
    ],
  ])("visits each point of %j once, with tile %j", (extents, tile) => {
    for (const strides of [
      [extents[1] * extents[2], extents[2], 1],
      [1, extents[0], extents[0] * extents[1]],
    ]) {
      const hits = viewBuffer(0, "i32");
      const kernel = kernelOf(
        3,
        1,
        (indices, out) => {
          const offset = indices.map((index, d) => mul(add(index, i32(2)), i32(strides[d]))).reduce(add);
          store(hits, offset, add(load(hits, offset, out), add(offset, i32(1))), out);
        },
        { tile },
      );
      const data = new Int32Array(extents.reduce((a, b) => a * b));
      const { program } = run(
        kernel,
        extents.flatMap((extent) => [-2, extent - 2]),
        [data],
        target,
      );
      expect(data.findIndex((hit, k) => hit !== k + 1)).toBe(-1);
      expect(strides[program.split.order[2]]).toBe(1);
    }
  });

  test.each([0, 1, 7, 4097, 100_003])("a join that does not commute keeps the order of %i rows", (rows) => {
    const kernel = kernelOf(2, 0, ([i, j]) => composition(add(mul(i, i), j)), asWords);
    let expected = 0;
    for (let i = 0; i < rows; i++)
      for (let j = 0; j < 19; j++) expected = (Math.imul(expected, 31) + Math.imul(i, i) + j) >>> 0;
    expect(run(kernel, [0, rows, 0, 19], [], target).words[1]).toBe(expected);
  });

  test("long f32 sums stay accurate, nested ones too", () => {
    const n = 50_000_000;
    const term = (i) => convert("f32", add(op("and", [i, i32(1)]), i32(1)));
    const flat = kernelOf(1, 0, ([i]) => sumOf(term(i)), asWords);
    expect(asFloat(run(flat, [0, n], [], target).words)).toBe(1.5 * n);
    const team = { ...asWords, team: { size: 1, vectorLength: "auto" }, valueCount: 3 };
    const inTeam = kernelOf(
      1,
      0,
      (_, out) => sumOf(nested("team", parameter("i32", 2, "n"), out, (j) => sumOf(term(j)))),
      team,
    );
    expect(asFloat(run(inTeam, [0, 1, n], [], target).words)).toBe(1.5 * n);
  });

  describe.each(["f64", "i32"])("a scan of %s in place", (type) => {
    const data = viewBuffer(0, type);
    const scanOf = (i, out) => {
      const [before, through] = [value(type), value(type)];
      const write = [];
      store(data, i, sub(mul(before, constant(type, 3)), through), write);
      return { ...sumOf(load(data, i, out)), scan: { before: [before], through: [through], write } };
    };
    const team = { team: { size: 1, vectorLength: "auto" }, valueCount: 3 };
    test.each([0, 5, 70_001, 3_000_000])("over %i elements", (n) => {
      const input = arrays[type].from({ length: n }, (_, i) => (i % 11) - 4);
      let sum = 0;
      const expected = input.map((x) => {
        sum += x;
        return 3 * (sum - x) - sum;
      });
      const results = { results: ([total]) => [convert("u32", convert("i32", total))] };
      const flat = input.slice();
      expect(
        run(
          kernelOf(1, 1, ([i], out) => scanOf(i, out), results),
          [0, n],
          [flat],
          target,
        ).words[0] | 0,
      ).toBe(sum);
      run(
        kernelOf(1, 1, (_, out) => nested("team", parameter("i32", 2, "n"), out, scanOf), team),
        [0, 1, n],
        [input],
        target,
      );
      for (const actual of [flat, input]) expect(actual.findIndex((x, i) => x !== expected[i])).toBe(-1);
    });
  });

  test("ranks keep their own memory, and share scratch", () => {
    const size = 21;
    const own = { kind: "perThread", name: "own", scalar: "i32", pitch: 4, length: 2 };
    const shared = { kind: "scratch", name: "shared", scalar: "i32", pitch: 4, length: 3 };
    const kernel = kernelOf(
      1,
      1,
      ([league], out) => {
        out.push({ kind: "allocate", buffer: own }, { kind: "allocate", buffer: shared });
        nested("ranks", i32(size), out, (rank, body) => {
          store(own, i32(1), mul(rank, league), body);
          body.push({ kind: "atomic", op: "add", buffer: shared, index: op("rem", [rank, i32(3)]), operands: [rank] });
        });
        nested("ranks", i32(size), out, (rank, body) => {
          const parts = [load(own, i32(0), body), load(own, i32(1), body), load(shared, i32(1), body)];
          store(viewBuffer(0, "i32"), add(mul(league, i32(size)), rank), parts.reduce(add), body);
        });
      },
      { team: { size, vectorLength: "auto" } },
    );
    const data = new Int32Array(5 * size);
    run(kernel, [0, 5], [data], target);
    expect(data).toEqual(data.map((_, k) => Math.floor(k / size) * (k % size) + 70));
  });

  test.each(["i32", "u32", "i64", "u64", "f32", "f64"])("atomics on %s", (type) => {
    const whole = (x) => (type === "i64" || type === "u64" ? BigInt(x) : x);
    const kernel = kernelOf(1, 1, ([i], out) => {
      const buffer = viewBuffer(0, type);
      const x = convert(type, add(op("rem", [mul(i, i32(7)), i32(50)]), i32(2)));
      for (const [k, name] of ["add", "sub", "min", "max"].entries())
        out.push({ kind: "atomic", op: name, buffer, index: i32(k), operands: [x] });
      out.push({
        kind: "atomic",
        op: "compareExchange",
        buffer,
        index: i32(4),
        operands: [x, constant(type, whole(99))],
      });
    });
    const data = arrays[type].from([1, 5000, 30, 30, 30], whole);
    run(kernel, [0, 50], [data], target);
    expect([...data]).toEqual([1326, 3675, 2, 51, 99].map(whole));
  });
});
