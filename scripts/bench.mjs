// `npm run bench`: installs, builds, and runs the benchmarks.
import { build, install, runProgram } from "./setup.mjs";

install();
build();
runProgram("bench/main.ts");
