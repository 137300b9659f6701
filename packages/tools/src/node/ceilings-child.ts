// A program that prints the ceilings of the space that the environment names.
import { finalize, initialize } from "@granum/core";
import { measureCeilings } from "../advice/ceilings.js";

try {
  await initialize();
  console.log(JSON.stringify(await measureCeilings()));
  await finalize();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
