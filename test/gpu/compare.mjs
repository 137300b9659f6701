// Runs a case on a GPU space and on Debug, where kernels are plain JavaScript, and requires the same results.
import { deepStrictEqual } from "node:assert";
import { finalize, initialize } from "@granum/core";

/** A sum may come out as either zero. */
const plain = (outcome) =>
  JSON.parse(JSON.stringify(outcome, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value)));

async function outcomeOn(space, run, large) {
  await initialize({ space });
  try {
    return plain(await run(large));
  } finally {
    await finalize();
  }
}

export async function compareWithDebug(space, run, large, oracle = "debug") {
  deepStrictEqual(await outcomeOn(space, run, large), await outcomeOn(oracle, run, large));
}
