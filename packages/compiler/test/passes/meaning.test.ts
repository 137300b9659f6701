// The passes keep the meaning of random code, and leave it valid.
import { printBlock, validateBlock } from "@granum/compiler/ir";
import { optimiseBlock, schedule } from "@granum/compiler/passes";
import { expect, test } from "vitest";
import { interpret } from "./interpret.ts";
import { randomCode, viewLength } from "./random-code.ts";

const inputs = [
  [1, 2],
  [5, 0],
  [-3, 7],
];
const memory = () => [3, 5].map((step) => Int32Array.from({ length: viewLength }, (_, k) => ((k * step) % 7) - 1));
const outcomes = (block, tail) => inputs.map((parameters) => interpret(block, tail, parameters, memory()));

test("optimised and scheduled code does what the original does", () => {
  for (let seed = 1; seed <= Number(process.env.GRANUM_FUZZ_COUNT ?? 1500); seed++) {
    const { block, tail } = randomCode(seed);
    const optimised = optimiseBlock(block, tail);
    const scheduled = schedule(optimised.block, optimised.keep);
    validateBlock(scheduled, optimised.keep);
    const expected = outcomes(block, tail);
    expect(outcomes(scheduled, optimised.keep), `seed ${seed}`).toEqual(expected);
    expect(outcomes(schedule(block, tail), tail), `seed ${seed}, scheduled alone`).toEqual(expected);
  }
});

test("equal code prints equally, whatever was made before it", () => {
  const print = () => {
    const { block, tail } = randomCode(7);
    return printBlock(schedule(block, tail), tail);
  };
  expect(print()).toBe(print());
});
