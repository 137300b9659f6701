// Gives the source and the captures of a function that the build plugin has not marked.
import {
  type AnyFunction,
  type Closure,
  type FunctionSite,
  freeVariables,
  type Reflect,
  Refusal,
  type SourcePosition,
  type Span,
} from "@granum/compiler";
import { host } from "#host";
import type { Inspection, Inspector, ScriptLocation } from "./inspector.js";

/** Only these are taken for globals unseen. A page's other globals, such as `length` or `top`, are often shadowed. */
const standardGlobal =
  /^(Math|Number|BigInt|Boolean|Array|Object|Infinity|NaN|undefined|isNaN|isFinite|console|(Range|Type)?Error|(Float(32|64)|(Int|Uint)(8|16|32)|Big(Int|Uint)64)Array)$/;

const usePlugin = "build with @granum/plugin (in Node: `granum run` or `node --import @granum/plugin/register`)";
const mostSites = 4096;
/** By location where the inspector gave one, and otherwise by text. The oldest goes first. */
const sites = new Map<string, FunctionSite>();
/** Functions that read only standard globals, so that one closure serves every launch. */
const selfContained = new WeakMap<AnyFunction, Closure>();

/** The plugin's wrappers around a function inside an unmarked one. In a kernel they only hand it on. */
const markSite: FunctionSite = { source: "(fn) => fn", names: [] };
const markNamedSite: FunctionSite = { source: "(holder, name) => holder[name]", names: [] };

let millisecondsInspecting = 0;
let hinted = false;

function intern(key: string, make: () => FunctionSite): FunctionSite {
  let site = sites.get(key);
  if (!site) {
    site = make();
    if (sites.size >= mostSites) sites.delete(sites.keys().next().value as string);
    sites.set(key, site);
  }
  return site;
}

function siteOf(source: string, where: () => ScriptLocation | undefined): FunctionSite {
  return {
    source,
    names: freeVariables(source),
    locate(offset): SourcePosition | undefined {
      const location = where();
      return location && host.inspector?.locate(location, source, offset);
    },
  };
}

// These two stand alone so that a site's closures cannot keep a function, and so its views, alive.
function siteAt(location: ScriptLocation, source: string): FunctionSite {
  return siteOf(source, () => location);
}

function siteOfText(source: string, example: WeakRef<AnyFunction>): FunctionSite {
  return siteOf(source, () => {
    const fn = example.deref();
    return fn && host.inspector?.inspect(fn).location;
  });
}

function spanOf(site: FunctionSite, name: string): Span {
  const start = Math.max(0, site.source.search(new RegExp(`(?<![\\w$.])${name.replaceAll("$", "\\$")}(?![\\w$])`)));
  return { site, start, end: start + name.length };
}

function refuseThis(site: FunctionSite): void {
  if (!site.names.includes("this")) return;
  throw new Refusal(
    "An arrow function's `this` cannot be read without the plugin.",
    `Write \`const self = this\` before the kernel and use \`self\`, or ${usePlugin}.`,
    spanOf(site, "this"),
  );
}

function readGlobal(name: string): unknown {
  if (!(name in globalThis)) throw new ReferenceError(`${name} is not defined`);
  return (globalThis as Record<string, unknown>)[name];
}

function overGlobals(fn: AnyFunction, site: FunctionSite): Closure {
  const closure: Closure = { site, read: (index) => readGlobal(site.names[index]) };
  selfContained.set(fn, closure);
  return closure;
}

function timedInspect(inspector: Inspector, fn: AnyFunction): Inspection {
  const start = performance.now();
  const inspection = inspector.inspect(fn);
  const now = performance.now();
  millisecondsInspecting += now - start;
  if (!hinted && millisecondsInspecting > 500 && millisecondsInspecting > now / 2) {
    hinted = true;
    console.warn(`granum: most of this run's time goes to reading what kernels capture. To end that, ${usePlugin}.`);
  }
  return inspection;
}

function throughInspector(inspector: Inspector, fn: AnyFunction, source: string): Closure {
  const { location, scopes } = timedInspect(inspector, fn);
  const key = `${location.scriptId}:${location.lineNumber}:${location.columnNumber}`;
  const site = intern(key, () => siteAt(location, source));
  refuseThis(site);
  // The last scope is the global object.
  const local = scopes.slice(0, -1);
  const owners = site.names.map((name) => local.find(({ object }) => name in object)?.object);
  if (site.names.every((name, index) => !owners[index] && standardGlobal.test(name))) return overGlobals(fn, site);
  return {
    site,
    read(index): unknown {
      const owner = owners[index];
      return owner ? owner[site.names[index]] : readGlobal(site.names[index]);
    },
  };
}

function refuseOpaque(fn: AnyFunction): never {
  if (fn.name.startsWith("bound ")) {
    throw new Refusal(
      `The function \`${fn.name.slice("bound ".length) || "(anonymous)"}\` went through \`bind\`, which hides its source.`,
      "Call it from an arrow function instead: `(i) => object.method(i)`.",
    );
  }
  throw new Refusal(
    `The function \`${fn.name || "(anonymous)"}\` is built in or a Proxy, so it has no source to compile.`,
    "Write it out as a JavaScript function.",
  );
}

/** The closure holds the values of this moment: ask again at each launch. */
export const reflect: Reflect = (fn, role) => {
  const known = selfContained.get(fn);
  if (known) return known;
  const source = Function.prototype.toString.call(fn);
  if (/^function[^{]*\{\s*\[native code\]\s*\}$/.test(source)) refuseOpaque(fn);
  if (/^__granumMark\d*$/.test(fn.name)) return overGlobals(fn, markSite);
  if (/^__granumMarkNamed\d*$/.test(fn.name)) return overGlobals(fn, markNamedSite);
  if (role === "kernel" && host.inspector) return throughInspector(host.inspector, fn, source);

  const site = intern(source, () => siteOfText(source, new WeakRef(fn)));
  refuseThis(site);
  const captured = site.names.find((name) => !standardGlobal.test(name));
  if (captured === undefined) return overGlobals(fn, site);
  if (host.inspector) return throughInspector(host.inspector, fn, source);
  throw new Refusal(
    `This function captures \`${captured}\`, and a browser gives no way to read a captured variable.`,
    role === "functor"
      ? `Make \`${captured}\` a parameter of the functor, or build with @granum/plugin.`
      : 'Build with @granum/plugin (a helper in another file starts with "use kernel"), or pass captures as parameters with `functor`.',
    spanOf(site, captured),
  );
};
