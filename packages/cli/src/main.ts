// The `granum` command line.
import { createRequire } from "node:module";
import { Command, InvalidArgumentError, Option } from "commander";
import { info } from "./info.js";
import { type RunOptions, run } from "./run.js";
import { spaceNames } from "./spaces.js";

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

const program = new Command("granum")
  .description("Runs Granum programs, and shows where they can run.")
  .version(createRequire(import.meta.url)("../package.json").version);

program
  .command("run")
  .description("run a JavaScript or TypeScript file with the plugin")
  .argument("<file>", "the program")
  .argument("[arguments...]", "what to pass to the program, after --")
  .addOption(new Option("--space <name>", "the default execution space").choices(["auto", ...spaceNames]))
  .option("--threads <count>", "how many threads Threads and Native use", parseCount)
  .action((file: string, words: string[], options: RunOptions) =>
    run(file, words, options, (message) => program.error(`granum: ${message}`)),
  );

program.command("info").description("list the spaces and their devices, and say why one is missing").action(info);

await program.parseAsync();
