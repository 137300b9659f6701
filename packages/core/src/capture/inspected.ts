// Makes a closure of what Node's inspector sees in an unmarked function.
import { type AnyFunction, type Closure, type FunctionSite, freeVariables } from "@granum/compiler";
import type { Inspector } from "../host/host.js";
import { type Inspection, inspect, type ScriptLocation } from "./inspector.js";
import { locate } from "./locate.js";
import { intern, overGlobals, readGlobal, refuseThis, standardGlobal, usePlugin } from "./sites.js";

let millisecondsInspecting = 0;
let hinted = false;

// This stands alone so that a site's closures cannot keep a function, and so its views, alive.
function siteAt(location: ScriptLocation, source: string): FunctionSite {
  return { source, names: freeVariables(source), locate: (offset) => locate(location, source, offset) };
}

function timedInspect(fn: AnyFunction): Inspection {
  const start = performance.now();
  const inspection = inspect(fn);
  const now = performance.now();
  millisecondsInspecting += now - start;
  if (!hinted && millisecondsInspecting > 500 && millisecondsInspecting > now / 2) {
    hinted = true;
    console.warn(`granum: most of this run's time goes to reading what kernels capture. To end that, ${usePlugin}.`);
  }
  return inspection;
}

function closureOf(fn: AnyFunction, source: string): Closure {
  const { location, scopes } = timedInspect(fn);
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

export const inspector: Inspector = {
  closureOf,
  locate: (fn, source, offset) => locate(inspect(fn).location, source, offset),
};
