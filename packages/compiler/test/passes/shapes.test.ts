// Each pass does its job on the smallest code that needs it.
import {
  add,
  i32,
  linearForm,
  lt,
  mul,
  op,
  parameter,
  printBlock,
  unitStrideDimension,
  validateBlock,
  value,
} from "@granum/compiler/ir";
import { optimiseBlock, schedule } from "@granum/compiler/passes";
import { describe, expect, test } from "vitest";

const [n, m] = [parameter("i32", 0, "n"), parameter("i32", 1, "m")];
const viewOf = (name, view, alias) => ({ kind: "view", name, scalar: "i32", pitch: 4, view, alias, byteOffset: 0 });
const [x, y, alsoX] = [viewOf("x", 0, 0), viewOf("y", 1, 1), viewOf("z", 2, 0)];
const own = (kind, length) => ({ kind, name: "a", scalar: "i32", pitch: 4, length });
const [k, s, t] = ["k", "s", "t"].map((name) => value("i32", name));
const load = (result, buffer, index) => ({ kind: "load", result, buffer, index });
const store = (buffer, index, value) => ({ kind: "store", buffer, index, value });
const when = (condition, ifTrue, ifFalse = []) => ({ kind: "if", condition, ifTrue, ifFalse });
const check = (condition) => ({ kind: "check", condition, site: { id: 0, kind: "throw", parts: [""] }, details: [] });
const repeat = (index, end, body) => ({ kind: "for", label: { name: "" }, index, begin: i32(0), end, step: 1, body });

const lines = (block, tail) =>
  printBlock(block, tail)
    .split("\n")
    .filter((line) => !/^@\S+: /.test(line));
function optimised(block, tail = []) {
  const result = optimiseBlock(block, tail);
  validateBlock(result.block, result.keep);
  return lines(result.block, result.keep);
}

describe("optimise", () => {
  test("a constant loop over an array literal is unrolled, so that its selects fold", () => {
    const element = op("select", [op("eq", [k, i32(0)]), n, op("select", [op("eq", [k, i32(1)]), m, i32(7)])]);
    const code = optimised([repeat(k, i32(3), [store(x, k, element)])]).join("\n");
    expect(code).toBe(optimised([n, m, i32(7)].map((each, at) => store(x, i32(at), each))).join("\n"));
  });

  test("an inlined function with an early return becomes a select", () => {
    const [label, variable] = [{ name: "call" }, { type: "i32", lanes: 1, name: "r" }];
    const give = (value) => [
      { kind: "assign", variable, value },
      { kind: "break", label },
    ];
    const body = [when(lt(n, m), give(n)), ...give(add(m, m))];
    const block = [
      { kind: "scope", label, body },
      { kind: "read", variable, result: t },
    ];
    expect(optimised(block, [t])).toEqual(["return select((n#0 < m#1), n#0, (m#1 + m#1))"]);
  });

  test("a load is reused past a store to another allocation, but not past one to its own", () => {
    const loads = (buffer) => optimised([load(s, x, n), store(buffer, m, s), load(t, x, n)], [t]);
    expect(loads(y)).toEqual(["%s: i32 = @x[n#0]", "@y[m#1] = %s", "return %s"]);
    expect(loads(alsoX)).toContain("%t: i32 = @x[n#0]");
  });

  test("an invariant load leaves its loop with its check, and only if the loop runs", () => {
    expect(optimised([repeat(k, m, [check(lt(n, i32(9))), load(t, x, n), store(y, k, t)])])).toEqual([
      "if (0 < m#1):",
      '  check (n#0 < 9) else throw "" ()',
      "  %t: i32 = @x[n#0]",
      "  for ^0 %k: i32 in [0, m#1):",
      "    @y[%k] = %t",
    ]);
  });

  test("a load stays behind a check that varies, and in a loop with a barrier", () => {
    for (const gate of [check(lt(k, n)), { kind: "target", name: "barrier", results: [], args: [] }]) {
      expect(optimised([repeat(k, m, [gate, load(t, x, n), store(y, k, t)])])[0]).toMatch(/^for /);
    }
  });

  test("a small local buffer in constant loops becomes values", () => {
    const a = own("local", 3);
    const block = [{ kind: "allocate", buffer: a }, repeat(k, i32(2), [store(a, k, add(n, k))])];
    expect(optimised([...block, load(s, a, i32(1)), load(t, a, i32(2))], [s, t])).toEqual(["return (n#0 + 1), 0"]);
  });

  test("unused loads and atomic results go, and the atomic stays", () => {
    const atomic = { kind: "atomic", op: "add", buffer: y, index: n, operands: [m], result: s };
    expect(optimised([load(t, x, n), atomic])).toEqual(["atomic add @y[n#0], m#1"]);
    expect(optimised([{ ...atomic, op: "exchange" }])).toEqual(["atomic store @y[n#0], m#1"]);
  });

  test("scratch keeps its zero fill unless every element is stored first", () => {
    const skipsFill = (rows, index) => {
      const a = own("scratch", 12);
      const fill = { kind: "pattern", level: "team", indices: [k, s], body: [store(a, index, n)] };
      const box = { begin: [i32(0), i32(0)], end: [i32(rows), i32(4)] };
      const { block } = optimiseBlock([{ kind: "allocate", buffer: a }, { ...fill, ...box }, load(t, a, m)], [t]);
      return block[0].uninitialised === true;
    };
    expect(skipsFill(3, add(mul(k, i32(4)), s))).toBe(true);
    expect(skipsFill(3, add(mul(s, i32(3)), k))).toBe(true);
    expect(skipsFill(2, add(mul(k, i32(4)), s))).toBe(false);
    expect(skipsFill(3, add(mul(k, i32(3)), s))).toBe(false);
  });
});

describe("schedule", () => {
  test("invariant work leaves loops, and work for one branch stays in it", () => {
    const square = mul(k, k);
    const body = [store(x, k, add(mul(n, m), k)), when(lt(k, n), [store(x, square, square)])];
    expect(lines(schedule([repeat(k, m, body)]))).toEqual([
      "let %0: i32 = (n#0 * m#1)",
      "for ^0 %k: i32 in [0, m#1):",
      "  @x[%k] = (%0 + %k)",
      "  if (%k < n#0):",
      "    let %1: i32 = (%k * %k)",
      "    @x[%1] = %1",
    ]);
  });

  test("a very long chain is cut into shallow trees", () => {
    let chain = n;
    for (let link = 0; link < 50_000; link++) chain = op(link % 2 ? "mul" : "xor", [chain, m]);
    expect(schedule([], [chain]).length).toBe(50_000 / 16);
  });
});

describe("linear forms", () => {
  test("split an index into strides and an offset", () => {
    const { coefficients, offset } = linearForm(add(mul(add(k, i32(2)), n), mul(s, i32(3))), [k, s]);
    expect(lines([], [...coefficients, offset])).toEqual(["return n#0, 3, (n#0 * 2)"]);
  });

  test("do not exist for products of variables, or for what varies otherwise", () => {
    expect(linearForm(mul(k, s), [k, s])).toBeUndefined();
    expect(linearForm(add(k, t), [k], (other) => other === t)).toBeUndefined();
  });

  test("find the dimension with unit stride", () => {
    const along = (index) => unitStrideDimension({ indices: [k, s], body: [store(x, index, n)] });
    expect([along(add(mul(k, n), s)), along(add(mul(s, n), k)), along(n)]).toEqual([1, 0, 1]);
  });
});

test("the validator names a broken rule", () => {
  expect(() => validateBlock([when(lt(n, m), [load(t, x, n)]), store(y, n, t)])).toThrow(
    '"t" is used out of its sight',
  );
  expect(() => validateBlock([load(t, x, n), load(t, x, m)])).toThrow("defined twice");
  expect(() => validateBlock([{ kind: "break", label: { name: "" } }])).toThrow("leaves nothing");
  expect(() => validateBlock([store(x, n, add(parameter("f64", 2, "a"), n))])).toThrow("add(f64x1, i32x1)");
});
