// Finds the cases.
import { readdirSync } from "node:fs";
import type { Case } from "./case.js";

export async function loadCases(): Promise<Case[]> {
  const folder = new URL("../cases/", import.meta.url);
  const files = readdirSync(folder).sort();
  const modules = await Promise.all(files.map((file) => import(new URL(file, folder).href)));
  return modules.flatMap((module) => module.default);
}
