// Marks the functions of a part of the maths library. The build writes the call, in place of the plugin's marks.
import { freeVariables } from "../front/syntax.js";
import { type AnyFunction, type Closure, closureKey } from "./protocol.js";

/**
 * Gives a function for each declaration in `text`. The first are those of `onHost`, and the rest can be compiled but
 * not called. `scope` has all that they capture, other than each other.
 */
export function markLibrary(text: string, scope: Record<string, unknown>, onHost: AnyFunction[] = []): AnyFunction[] {
  return text.split(/(?=function )/).map((source, k) => {
    const fn = onHost[k] ?? ((): void => undefined);
    let names: string[] | undefined;
    const site = {
      source,
      isLibrary: true,
      get names(): string[] {
        names ??= freeVariables(source);
        return names;
      },
    };
    const closure: Closure = { site, read: (index) => scope[site.names[index]], fn };
    scope[source.slice("function ".length, source.indexOf("("))] = fn;
    return Object.assign(fn, { [closureKey]: closure });
  });
}
