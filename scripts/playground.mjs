// `npm run playground`: installs, builds the static page, and serves it. Arguments go to `vite preview`.
import { build, install, run } from "./setup.mjs";

install();
build();
const vite = (...words) => run(process.execPath, ["node_modules/vite/bin/vite.js", ...words]);
const served =
  vite("build", "playground", "--logLevel", "warn") && vite("preview", "playground", ...process.argv.slice(2));
process.exitCode = served ? 0 : 1;
