// Runs compilers, a few at a time, and keeps what they make under a hash of what went in.
import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { Absent } from "./peer.js";

const inTurn = pLimit(availableParallelism());

export interface Recipe {
  readonly compiler: string;
  readonly inputs: readonly string[];
  readonly flags: readonly string[];
  readonly headers?: readonly string[];
  /** What else the output depends on, such as the processor that -march=native meant. */
  readonly machine?: string;
  readonly suffix?: string;
}

/** Gives the path of the output. */
export async function make(folder: string, recipe: Recipe): Promise<string> {
  const { compiler, inputs, flags, headers = [], machine, suffix = "" } = recipe;
  const hash = createHash("sha256").update(JSON.stringify([compiler, flags, machine]));
  for (const file of [...inputs, ...headers]) hash.update(readFileSync(file));
  const output = join(folder, hash.digest("hex").slice(0, 20) + suffix);
  if (existsSync(output)) return output;
  mkdirSync(folder, { recursive: true });
  const partial = `${output}.${randomUUID()}${suffix}`;
  // nvcc wants "-x cu" before the sources, and linkers want libraries after them.
  const isLibrary = (flag: string): boolean => flag.startsWith("-l");
  const words = [...flags.filter((flag) => !isLibrary(flag)), ...inputs, ...flags.filter(isLibrary), "-o", partial];
  await inTurn(() => promisify(execFile)(compiler, words)).catch((error) => {
    if (error.code === "ENOENT") throw new Absent(`there is no ${compiler}`);
    const header = /fatal error: (\S+): No such file|'(\S+)' file not found/.exec(error.stderr);
    throw header ? new Absent(`there is no ${header[1] ?? header[2]}`) : error;
  });
  renameSync(partial, output);
  return output;
}
