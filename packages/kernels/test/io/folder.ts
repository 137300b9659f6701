// A folder for a test file's output, which is removed after its tests.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "granum-files-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}
