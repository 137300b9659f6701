// Runs a Python program that has `sys` and `np`, for checks against NumPy and SciPy.
import { execFileSync, spawnSync } from "node:child_process";

let interpreter: string | undefined;

export function python(context, program: string, ...args: string[]): string {
  interpreter ??= ["/usr/bin/python3", "python3"].find((name) => spawnSync(name, ["-c", "import scipy"]).status === 0);
  context.skip(!interpreter, "needs python3 with SciPy");
  return execFileSync(interpreter, ["-c", `import sys, numpy as np\n${program}`, ...args], { encoding: "utf8" });
}
