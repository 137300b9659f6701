// The host heap and its allocator.
import { hostMemory } from "@granum/core/backend";
import { expect, it } from "vitest";
import { runProgram, seeded } from "../../../test/support/index.js";

it("never overlaps two blocks, aligns them, and merges all that comes back", () => {
  const random = seeded(1);
  const first = hostMemory.allocate(1, false);
  hostMemory.free(first);
  const live = [];
  const release = ({ block, tag }) => {
    expect(hostMemory.map(block).every((byte) => byte === tag)).toBe(true);
    hostMemory.free(block);
  };
  for (let round = 0; round < 3000; round++) {
    if (live.length > 0 && random() < 0.45) {
      release(live.splice(Math.floor(random() * live.length), 1)[0]);
      continue;
    }
    const block = hostMemory.allocate(Math.floor(2 ** (14 * random())) - 1, true);
    expect([block.address % 64, hostMemory.map(block).some(Boolean)]).toEqual([0, false]);
    const tag = (round % 255) + 1;
    hostMemory.map(block).fill(tag);
    live.push({ block, tag });
  }
  live.forEach(release);
  expect(hostMemory.allocate(2 ** 25, false).address).toBe(first.address);
});

it("keeps arrays valid as it grows, and runs kernels above 2 GiB", () => {
  const { stdout, stderr } = runProgram(`
    const { f64, view, viewFrom, parallelReduce } = granum;
    const early = viewFrom("early", f64, [1.5]).data;
    const filler = view("filler", f64, [3 * 2 ** 27]);
    const high = viewFrom("high", f64, [2, 3]);
    console.log(early[0], high.data.byteOffset > 2 ** 31, await parallelReduce("high", 2, (i) => high[i]));
    try { view("too much", f64, [2 ** 27]); } catch (error) { console.log(error.code, error.message); }
    filler.dispose();
    console.log(view("fits", f64, [2 ** 27], { initialize: false }).size);`);
  expect(stdout, stderr).toMatch(/^1.5 true 5\nmemory View "too much" needs 1 GiB.*"filler": 3 GiB.*134217728\n$/s);
});

it("holds 16 GiB where the engine has memory64, and otherwise says so", () => {
  const { stdout, stderr } = runProgram(`
    try {
      await granum.initialize({ hostMemoryGiB: 16 });
      const filler = granum.view("filler", granum.f64, [5 * 2 ** 27]);
      const x = granum.viewFrom("x", granum.f64, [2, 3]);
      console.log(await granum.parallelReduce("high", 2, (i) => x[i] + filler[filler.size - 1 - i]));
    } catch (error) { console.log(error.message); }`);
  const hasMemory64 = WebAssembly.validate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 5, 3, 1, 4, 1]));
  expect(stdout, stderr).toMatch(hasMemory64 ? /^5\n$/ : /memory64/);
});

it("frees a view that the garbage collector finds, unless a subview or its data is held", () => {
  const source = `
    const freed = [];
    granum.addTool({ deallocate: ({ label }) => freed.push(label) });
    const make = (label) => granum.view(label, granum.f64, [4]);
    (() => { make("lost"); globalThis.kept = [make("part").subview(1), make("data").data]; })();
    for (let round = 0; round < 5; round++) { gc(); await new Promise((done) => setTimeout(done, 5)); }
    console.log(freed.join());`;
  expect(runProgram(source, {}, ["--expose-gc"]).stdout).toBe("lost\n");
});
