// Marks the kernels of one JavaScript module. It needs nothing of Node, so it also runs in a page.
import { TraceMap } from "@jridgewell/trace-mapping";
import type MagicString from "magic-string";
import { parseModule } from "./module.js";
import { PlaceFinder } from "./places.js";
import { Rewriter } from "./rewrite.js";
import { mayHoldKernels, selectFunctions } from "./select.js";

/** `map` leads back to the original, which errors call by `nameSource`. Gives nothing where there is no kernel. */
export function markKernels(
  code: string,
  map: string | undefined,
  nameSource: (source: string | undefined) => string,
): MagicString | undefined {
  const module = mayHoldKernels(code) ? parseModule(code) : undefined;
  if (!module) return undefined;
  const functions = selectFunctions(module);
  if (functions.length === 0) return undefined;
  const rewriter = new Rewriter(module, new PlaceFinder(code, map ? new TraceMap(map) : undefined), nameSource);
  for (const fn of functions) rewriter.mark(fn);
  return rewriter.finish();
}
