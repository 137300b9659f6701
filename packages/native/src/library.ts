// Turns C source into a loaded shared library.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Refusal } from "@granum/compiler";
import type { DiskCache } from "@granum/core/disk-cache";
import koffi, { type LibraryHandle } from "koffi";
import { buildLibrary, type Toolchain } from "./toolchain.js";

/** The library is loaded from a private copy, so nothing that later happens to the cache can touch running code. */
export function loadLibrary(toolchain: Toolchain, cache: DiskCache, source: string): LibraryHandle {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "granum-"));
    const path = join(folder, `kernel${koffi.extension}`);
    const build = (): Uint8Array => {
      buildLibrary(toolchain, source, path);
      return readFileSync(path);
    };
    writeFileSync(path, cache.fetch(["native", toolchain.identity, source], build), { mode: 0o700 });
    return koffi.load(path);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const problem = `Native could not load its code from ${tmpdir()}: ${(error as Error).message}.`;
    throw new Refusal(
      problem,
      "Set TMPDIR to a folder that you can write to and run programs from.",
      undefined,
      "space",
    );
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
