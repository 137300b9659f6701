// Loads the copy of @granum/core that a program would.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

export type Core = typeof import("@granum/core");

/** The copy that the file at `path` resolves, or this command's own if it has none. */
export function coreFor(path: string): Promise<Core> {
  try {
    return import(pathToFileURL(createRequire(path).resolve("@granum/core")).href);
  } catch {
    return import("@granum/core");
  }
}
