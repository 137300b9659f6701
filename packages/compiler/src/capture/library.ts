// Marks the functions of one module of the maths library. The build writes the call, in place of the plugin's marks.
import { freeVariables } from "../front/syntax.js";
import { type AnyFunction, type Closure, closureKey } from "./protocol.js";

/** `scope` gives all that the functions capture, by name. */
export function markLibrary(functions: [AnyFunction, source: string][], scope: () => Record<string, unknown>): void {
  for (const [fn, source] of functions) {
    let names: string[] | undefined;
    const site = {
      source,
      get names(): string[] {
        names ??= freeVariables(source);
        return names;
      },
    };
    const closure: Closure = { site, read: (index) => scope()[site.names[index]], fn };
    Object.assign(fn, { [closureKey]: closure });
  }
}

/** The body of a function of which the build has kept only the text. */
export function textOnly(): never {
  throw new TypeError("This function of the maths library can be compiled, but not called.");
}
