// What `initialize` and the environment have chosen.
import { GranumError } from "@granum/compiler";
import { host } from "#host";
import { show } from "../text.js";
import type { SpaceName } from "./types.js";

const spaceNames: readonly SpaceName[] = ["auto", "serial", "threads", "debug", "native", "webgpu", "cuda"];
const debugWords = ["summary", "source", "ir", "code", "nan"] as const;
export type DebugWord = (typeof debugWords)[number];
const mostThreads = 1024;

/** Options of the last `initialize`, which override the environment. */
export const chosen: { threads?: number; stopAtNaN?: boolean } = {};

export function checkSpaceName(name: unknown, origin: string): SpaceName {
  if (spaceNames.includes(name as SpaceName)) return name as SpaceName;
  throw new GranumError(
    "argument",
    `${origin} is ${show(name)}, which is no space. Use one of ${spaceNames.join(", ")}.`,
  );
}

export function checkThreads(threads: unknown, origin: string, given: unknown = threads): number {
  if (typeof threads === "number" && Number.isInteger(threads) && threads >= 1 && threads <= mostThreads)
    return threads;
  throw new GranumError("argument", `${origin} is ${show(given)}. Give a whole number from 1 to ${mostThreads}.`);
}

export function spaceFromEnvironment(): SpaceName | undefined {
  const name = host.variable("GRANUM_SPACE");
  return name === undefined ? undefined : checkSpaceName(name.toLowerCase(), "GRANUM_SPACE");
}

export function threadsFromEnvironment(): number | undefined {
  const text = host.variable("GRANUM_THREADS");
  return text === undefined ? undefined : checkThreads(Number(text), "GRANUM_THREADS", text);
}

/** The parts of GRANUM_DEBUG. "1" and "all" stand for everything that prints. */
export function debugging(): ReadonlySet<DebugWord> {
  const text = host.variable("GRANUM_DEBUG") ?? "0";
  const words = text.split(",").flatMap((word) => {
    if (word === "0") return [];
    if (word === "1" || word === "all") return debugWords.filter((known) => known !== "nan");
    if (debugWords.includes(word as DebugWord)) return [word as DebugWord];
    throw new GranumError(
      "argument",
      `GRANUM_DEBUG holds ${show(word)}. Use 1, or a list of ${debugWords.join(", ")}.`,
    );
  });
  return new Set(words);
}
