// The whole transform of one file: strip types, mark kernels, and join the source maps.
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import remapping from "@jridgewell/remapping";
import { TraceMap } from "@jridgewell/trace-mapping";
import { markFunction } from "./mark/helpers.js";
import { ParsedModule } from "./mark/module.js";
import { PlaceFinder } from "./mark/places.js";
import { Rewriter } from "./mark/rewrite.js";
import { mayHoldKernels, selectFunctions } from "./mark/select.js";
import { isTypeScript, stripTypes } from "./strip-types.js";

/** How {@link transform} treats a file. */
export interface TransformOptions {
  /** The file's absolute path. */
  readonly file: string;
  /** Gives the name that errors use for an original file. Default: its absolute path. */
  readonly nameFile?: (path: string) => string;
  /** The source map, as JSON, of whatever made `code`. */
  readonly inputMap?: string;
  /** An esbuild target, such as "node20", for which to lower the syntax. Default: lower nothing. */
  readonly target?: string;
  /** Turns imports and exports into CommonJS. */
  readonly format?: "cjs";
}

/** JavaScript and its source map, as JSON. */
export interface Transformed {
  readonly code: string;
  readonly map: string;
}

/** Joins maps, the first step's first. */
function chain(earlier: string | undefined, later: string): string {
  return earlier ? remapping([later, earlier], () => null).toString() : later;
}

function mark(code: string, map: string | undefined, options: TransformOptions): Transformed | undefined {
  if (!mayHoldKernels(code) || code.includes(`function ${markFunction}`)) return undefined;
  const module = new ParsedModule(code);
  const functions = selectFunctions(module);
  if (functions.length === 0) return undefined;

  const { file, nameFile = (path: string): string => path } = options;
  const nameSource = (source = file): string =>
    nameFile(source.startsWith("file:") ? fileURLToPath(source) : resolve(dirname(file), source));
  const rewriter = new Rewriter(module, new PlaceFinder(code, map ? new TraceMap(map) : undefined), nameSource);
  for (const fn of functions) rewriter.mark(fn);
  const text = rewriter.finish();
  const edits = text.generateMap({ source: file, hires: "boundary", includeContent: true }).toString();
  return { code: text.toString(), map: chain(map, edits) };
}

/**
 * Files each kernel's source text and captures on the function itself. Takes JavaScript or TypeScript and gives
 * JavaScript, or undefined where the code needs no change.
 */
export function transform(code: string, options: TransformOptions): Transformed | undefined {
  if (!isTypeScript(options.file) && !options.target) return mark(code, options.inputMap, options);
  const stripped = stripTypes(code, options.file, options);
  const map = chain(options.inputMap, stripped.map);
  return mark(stripped.code, map, options) ?? { code: stripped.code, map };
}
