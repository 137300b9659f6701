// Starting and stopping, the environment, tools and regions, and a backend from a third party.
import {
  addTool,
  deepCopy,
  defaultHostSpace,
  defaultSpace,
  f64,
  finalize,
  i8,
  initialize,
  mark,
  parallelFor,
  parallelReduce,
  popRegion,
  printConfiguration,
  pushRegion,
  region,
  Serial,
  Threads,
  Timer,
  view,
  viewFrom,
} from "@granum/core";
import { createSpace } from "@granum/core/backend";
import { afterEach, describe, expect, it, vi } from "vitest";
import { elementsOf, expectError, runProgram } from "../../../test/support/index.js";

afterEach(async () => {
  vi.restoreAllMocks();
  await finalize();
});

describe("initialize", () => {
  it("chooses the default space and the threads, until finalize", async () => {
    {
      await using _ = await initialize({ space: "debug", threads: 3 });
      expect([defaultSpace().name, defaultHostSpace(), Threads.concurrency]).toEqual(["Debug", Threads, 3]);
    }
    await initialize({ space: Serial });
    expect([defaultSpace(), defaultHostSpace()]).toEqual([Serial, Serial]);
    const log = vi.spyOn(console, "log").mockImplementation(() => {});
    printConfiguration();
    expect(log.mock.calls[0][0]).toMatch(/Default space: Serial.*HostSpace/s);
  });

  it("refuses bad options", async () => {
    await expectError(() => initialize({ space: "opencl" }), "argument", '"opencl"', "serial, threads");
    await expectError(() => initialize({ threads: 0 }), "argument", '"threads" is 0');
    await expectError(() => initialize({ thread: 2 }), "argument", 'no option "thread"');
    await expectError(() => initialize({ tools: [() => ({})] }), "argument", "call it");
  });

  it("reads the environment, and lets options override it", () => {
    const report = "console.log(granum.defaultSpace().name, granum.Threads.concurrency);";
    const variables = { GRANUM_SPACE: "serial", GRANUM_THREADS: "5" };
    expect(runProgram(report, variables).stdout).toBe("Serial 5\n");
    expect(runProgram(`await granum.initialize({ space: "threads", threads: 2 }); ${report}`, variables).stdout).toBe(
      "Threads 2\n",
    );
    expect(runProgram(report, { GRANUM_SPACE: "webgpu" }).stderr).toContain('Put "await initialize()" before');
    expect(runProgram(report, { GRANUM_THREADS: "many" }).stderr).toContain('GRANUM_THREADS is "many"');
  });

  it('finds a real device for "auto"', async () => {
    await initialize({ space: "auto" });
    expect(defaultSpace().capabilities.software).toBeFalsy();
    expect(await parallelReduce("auto", 5, (i) => i)).toBe(10);
  });
});

describe("tools", () => {
  it("reports a hook that throws, once, and goes on", async () => {
    const error = vi.spyOn(console, "error").mockImplementation(() => {});
    const seen = [];
    addTool({
      beginKernel() {
        throw new Error("broken tool");
      },
    });
    addTool({ beginKernel: ({ label }) => seen.push(label), mark: (name) => seen.push(name) });
    for (const label of ["a", "b"]) expect(await parallelReduce(label, 4, (i) => i)).toBe(6);
    mark("done");
    expect([seen, error.mock.calls]).toEqual([
      ["a", "b", "done"],
      [[expect.stringMatching(/beginKernel.*broken tool/)]],
    ]);
  });

  it("lets a hook launch a kernel of its own", async () => {
    const [x, calls] = [view("x", f64, [3]), view("calls", f64, [1])];
    addTool({
      beginKernel: ({ label }) =>
        label === "outer" &&
        parallelFor("inner", 1, (i) => {
          calls[i] += 1;
        }),
    });
    const by = 2.5;
    parallelFor("outer", 3, (i) => {
      x[i] = by * i;
    });
    expect([await elementsOf(x), calls[0]]).toEqual([[0, 2.5, 5], 1]);
  });

  it("nests regions across await, and closes them on an error", async () => {
    const log = [];
    addTool({ pushRegion: (name) => log.push(`+${name}`), popRegion: (name) => log.push(`-${name}`) });
    const result = await region("outer", async () => {
      await new Promise((done) => setTimeout(done, 1));
      await region("failing", () => Promise.reject(new Error("no"))).catch(() => {});
      pushRegion("manual");
      popRegion();
      return region("inner", () => 7);
    });
    expect([result, log.join(" ")]).toEqual([7, "+outer +failing -failing +manual -manual +inner -inner -outer"]);
  });

  it("gives a clear error for push, pop, pop, and the report still comes", () => {
    const { status, stdout, stderr } = runProgram(`
      granum.addTool({ finalize: () => console.log("report") });
      granum.pushRegion("a"); granum.popRegion(); granum.popRegion();`);
    expect([status, stdout, stderr]).toEqual([
      1,
      "report\n",
      expect.stringContaining("popRegion was called with no region open"),
    ]);
  });

  it("waits for a report once, with or without finalize", () => {
    const tool = 'granum.addTool({ async finalize() { await new Promise(setImmediate); console.log("report"); } });';
    expect(runProgram(tool).stdout).toBe("report\n");
    expect(runProgram(`${tool} await granum.finalize(); console.log("after");`).stdout).toBe("report\nafter\n");
  });

  it("has a timer", () => {
    const now = vi.spyOn(performance, "now").mockReturnValue(1000);
    const timer = new Timer();
    now.mockReturnValue(3500);
    expect(timer.seconds()).toBe(2.5);
    timer.reset();
    expect(timer.seconds()).toBe(0);
  });
});

it("drives a backend that it has never heard of", async () => {
  const launched = [];
  const memory = {
    name: "ToySpace",
    widensNarrowScalars: true,
    allocate: (bytes) => ({ bytes, data: new Uint8Array(bytes) }),
    free() {},
    write: (target, offset, source) => target.data.set(source, offset),
    read: async (source, offset, target) => target.set(source.data.subarray(offset, offset + target.length)),
    copy: (target, to, source, from, bytes) => target.data.set(source.data.subarray(from, from + bytes), to),
  };
  const launch = ({ label, values, views }) =>
    void launched.push([label, values[1], new Int32Array(views[0].allocation.block.data.buffer)[1]]);
  const space = createSpace({
    name: "Toy",
    description: "records its launches",
    concurrency: 1,
    capabilities: { gpu: true, nativeF64: true, maxTeamSize: 256, defaultTeamSize: 8 },
    memory,
    compile: () => ({ launch, explain: () => ({ notes: [], code: "" }), dispose() {} }),
    async fence() {},
    async close() {},
  });
  await initialize({ space });
  const [x, y] = [viewFrom("x", i8, [1, -2, 3]), view("y", i8, [3])];
  await deepCopy(y, x);
  parallelFor("toy", 3, (i) => {
    y[i] = 0;
  });
  expect([launched, await elementsOf(y), y.memory.name]).toEqual([[["toy", 3, -2]], [1, -2, 3], "ToySpace"]);
});
