// Core's surroundings in Node.
import { GranumError } from "@granum/compiler";
import { inspect } from "../capture/inspector.js";
import { locate } from "../capture/locate.js";
import { nodePlatform } from "../cpu/platform-node.js";
import { messageOf } from "../text.js";
import type { Tool } from "../tools/tool.js";
import type { Host } from "./host.js";
import { watchInterrupts } from "./interrupts.js";

/** Synchronous, so that the first event need not wait, and hidden from bundlers, as the package is optional. */
function loadTools(names: string): Tool[] {
  let module: { toolsNamed(names: string): Tool[] };
  try {
    const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
    module = load("@granum/tools/node");
  } catch (cause) {
    const problem = `GRANUM_TOOLS needs the package @granum/tools, which did not load: ${messageOf(cause).split("\n")[0]}.`;
    throw new GranumError("argument", `${problem} Run "npm install @granum/tools".`, { cause });
  }
  return module.toolsNamed(names);
}

export const host: Host = {
  description: `Node ${process.versions.node} on ${process.platform} ${process.arch}`,
  withoutThreads: undefined,
  inspector: process.features.inspector ? { inspect, locate } : undefined,
  platform: nodePlatform,
  variable: (name) => process.env[name] || undefined,
  loadBackend(name) {
    // Kept from bundlers: a backend is optional, and loads native code.
    const specifier = ["@granum", name].join("/");
    return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
  },
  loadTools,
  asyncContext: () => new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)(),
  watchInterrupts,
  whenIdle: (listener) => void process.on("beforeExit", listener),
  atExit: (listener) => void process.on("exit", listener),
};
