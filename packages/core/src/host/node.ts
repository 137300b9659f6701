// Core's surroundings in Node.
import type { Host } from "./host.js";

export const host: Host = {
  description: `Node ${process.versions.node} on ${process.platform} ${process.arch}`,
  withoutThreads: undefined,
  variable: (name) => process.env[name] || undefined,
  loadBackend(name) {
    // Kept from bundlers: a backend is optional, and loads native code.
    const specifier = ["@granum", name].join("/");
    return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
  },
  whenIdle: (listener) => void process.on("beforeExit", listener),
  atExit: (listener) => void process.on("exit", listener),
};
