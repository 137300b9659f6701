// npm runs this after installing here, and before it packs a clone for someone who installs the repository's git URL.
import { build, run } from "./setup.mjs";

build();
// npm sets this only in such a clone. Elsewhere the slow type declarations can wait for `npm run build`.
if (process.env._PACOTE_NO_PREPARE_ && !run("npm", ["run", "build"])) process.exitCode = 1;
