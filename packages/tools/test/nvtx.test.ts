// The NVTX connector, against a library that writes down its calls.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { f64, mark, parallelFor, profilingSection, region, toArray, view } from "@granum/core";
import { nvtx } from "@granum/tools/node";
import koffi from "koffi";
import { expect, test } from "vitest";
import { expectError } from "../../../test/support/index.js";
import { temporary, under } from "./support.js";

// Its ranges have ids that a double cannot hold.
const source = String.raw`
  #include <stdint.h>
  #include <stdio.h>
  static char text[4096];
  static int used, ranges;
  static const uint64_t base = 0xF000000000000000u;
  #define NOTE(...) (used += snprintf(text + used, sizeof text - used, __VA_ARGS__))
  uint64_t nvtxRangeStartA(const char *name) { NOTE("start %d %s\n", ++ranges, name); return base + ranges; }
  void nvtxRangeEnd(uint64_t range) { NOTE("end %llu\n", (unsigned long long)(range - base)); }
  int nvtxRangePushA(const char *name) { return NOTE("push %s\n", name); }
  int nvtxRangePop(void) { return NOTE("pop\n"); }
  void nvtxMarkA(const char *name) { NOTE("mark %s\n", name); }
  const char *calls(void) { return text; }`;

test("events become ranges and marks, and a failed kernel's range is closed", async (context) => {
  const library = temporary("libmock.so");
  writeFileSync(`${library}.c`, source);
  const build = spawnSync("cc", ["-shared", "-fPIC", `${library}.c`, "-o", library], { encoding: "utf8" });
  context.skip(build.error !== undefined, "needs a C compiler");
  expect(build.stderr).toBe("");
  await under([nvtx({ library })], async () => {
    using x = view("x", f64, [3]);
    using section = profilingSection("io");
    const fill = (label, n) =>
      parallelFor(label, n, (i) => {
        x[i] = i;
      });
    await region("solve", async () => {
      fill("é %n\0", 3);
      section.start();
      expect(() => fill("too far", 4)).toThrow();
      await toArray(x);
    });
    mark("done");
  });
  expect(koffi.load(library).func("const char *calls()")().trim().split("\n")).toEqual([
    ...["start 1 solve", "push é %n\\u0000", "pop", "start 2 io", "push too far", "pop"],
    ...["start 3 copy x to array", "end 3", "end 1", "mark done", "end 2", "start 4 fence Threads", "end 4"],
  ]);
});

test("a missing library is named", () =>
  expectError(() => nvtx({ library: temporary("absent.so") }), "argument", /did not load from .*absent\.so/));
