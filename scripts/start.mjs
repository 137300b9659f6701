// `npm start`: installs, builds, and runs the main job.
import { build, install, runProgram, useSoftwareGpuIfNeeded } from "./setup.mjs";

install();
build();
useSoftwareGpuIfNeeded();
runProgram("examples/main-job/main.ts");
