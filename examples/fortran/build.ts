// Compiles one Fortran file with gfortran, and loads it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ForeignLibrary, foreignLibrary } from "@granum/interop/foreign";

export function buildFortran(source: URL): ForeignLibrary {
  const folder = mkdtempSync(join(tmpdir(), "granum-fortran-"));
  try {
    const file = join(folder, "routines.so");
    execFileSync("gfortran", ["-O2", "-shared", "-fPIC", fileURLToPath(source), "-o", file]);
    return foreignLibrary(file);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
