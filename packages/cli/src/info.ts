// `granum info`: starts each space in turn, and says what it runs on or why it does not start.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import type { SpaceName } from "@granum/core";
import { type Core, coreFor } from "./core.js";
import { spaceNames, spaceTitles } from "./spaces.js";

const titleWidth = 9;

async function describe(core: Core, name: SpaceName): Promise<string> {
  try {
    await core.initialize({ space: name });
    const { description, memory, capabilities } = core.defaultSpace();
    const f64 = capabilities.nativeF64 ? "native" : "emulated";
    const details = `memory: ${memory.name}; f64: ${f64}; teams of up to ${capabilities.maxTeamSize}`;
    await core.finalize();
    return `${description}\n${details}`;
  } catch (error) {
    if (error instanceof core.GranumError) return `not available: ${error.message}`;
    throw error;
  }
}

export async function info(): Promise<void> {
  const core = await coreFor(resolve("package.json"));
  console.log(
    `Node ${process.versions.node} on ${process.platform} ${process.arch}, ${availableParallelism()} cores\n`,
  );
  for (const name of spaceNames) {
    const text = await describe(core, name);
    console.log(spaceTitles[name].padEnd(titleWidth) + text.replaceAll("\n", `\n${" ".repeat(titleWidth)}`));
  }
}
