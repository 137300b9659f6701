// `npm start`: installs, builds, and runs the main job in the caller's own folder.
import { join } from "node:path";
import { build, install, root, run, useSoftwareGpuIfNeeded } from "./setup.mjs";

install();
build();
useSoftwareGpuIfNeeded();

const granum = join(root, "packages/cli/bin/granum.js");
const job = join(root, "examples/main-job/main.ts");
const cwd = process.env.INIT_CWD ?? process.cwd();
process.exitCode = run(process.execPath, [granum, "run", job, "--", ...process.argv.slice(2)], { cwd }) ? 0 : 1;
