// Core's surroundings in a web page or a Web Worker.
import { GranumError } from "@granum/compiler";
import { webPlatform } from "../cpu/platform-web.js";
import { messageOf } from "../text.js";
import type { Host } from "./host.js";

export const host: Host = {
  description: globalThis.navigator?.userAgent ?? "a browser",
  withoutThreads: globalThis.crossOriginIsolated
    ? undefined
    : "this page is not cross-origin isolated (serve it with the COOP and COEP headers to get Threads)",
  platform: webPlatform,
  async loadBackend(name) {
    if (name !== "webgpu") throw new GranumError("space", `The ${name} space needs Node. In a browser, use "webgpu".`);
    // Bundlers follow a literal specifier, and inside `try` they let the package be absent.
    try {
      return await import("@granum/webgpu" as string);
    } catch (cause) {
      const fix = "Install it, or add it to the page's import map.";
      throw new GranumError("space", `@granum/webgpu did not load: ${messageOf(cause)}. ${fix}`, { cause });
    }
  },
};
