// The public types say what the functions do.
import { expect, it } from "vitest";
import { runNode } from "../../../test/support/index.js";

it("infers ranks, elements and results, and refuses misuse", () => {
  const { status, stdout } = runNode(["scripts/tsc.mjs", "-p", "packages/core/test/tsconfig.json"]);
  expect([status, stdout]).toEqual([0, ""]);
});
