// The sites and closures of unmarked functions, whichever way they were read.
import { type AnyFunction, type Closure, type FunctionSite, Refusal, type Span } from "@granum/compiler";

/** Only these are taken for globals unseen. A page's other globals, such as `length` or `top`, are often shadowed. */
export const standardGlobal =
  /^(Math|Number|BigInt|Boolean|Array|Object|Infinity|NaN|undefined|isNaN|isFinite|console|(Range|Type)?Error|(Float(32|64)|(Int|Uint)(8|16|32)|Big(Int|Uint)64)Array)$/;

export const usePlugin = "build with @granum/plugin (in Node: `granum run` or `node --import @granum/plugin/register`)";
const mostSites = 4096;
/** By location where the inspector gave one, and otherwise by text. The oldest goes first. */
const sites = new Map<string, FunctionSite>();
/** Functions that read only standard globals, so that one closure serves every launch. */
export const selfContained = new WeakMap<AnyFunction, Closure>();

export function intern(key: string, make: () => FunctionSite): FunctionSite {
  let site = sites.get(key);
  if (!site) {
    site = make();
    if (sites.size >= mostSites) sites.delete(sites.keys().next().value as string);
    sites.set(key, site);
  }
  return site;
}

export function spanOf(site: FunctionSite, name: string): Span {
  const start = Math.max(0, site.source.search(new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`)));
  return { site, start, end: start + name.length };
}

export function refuseThis(site: FunctionSite): void {
  if (!site.names.includes("this")) return;
  throw new Refusal(
    "An arrow function's `this` cannot be read without the plugin.",
    `Write \`const self = this\` before the kernel and use \`self\`, or ${usePlugin}.`,
    spanOf(site, "this"),
  );
}

export function readGlobal(name: string): unknown {
  if (!(name in globalThis)) throw new ReferenceError(`${name} is not defined`);
  return (globalThis as Record<string, unknown>)[name];
}

export function overGlobals(fn: AnyFunction, site: FunctionSite): Closure {
  const closure: Closure = { site, read: (index) => readGlobal(site.names[index]) };
  selfContained.set(fn, closure);
  return closure;
}
