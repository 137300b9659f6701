// Writes the report of the public API in api/, from the built declarations. With --check it fails on any difference.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { entryPoints } from "./packages.mjs";
import { root, run } from "./setup.mjs";

const kept = join(root, "api");
const fresh = mkdtempSync(join(tmpdir(), "granum-api-"));
process.on("exit", () => rmSync(fresh, { recursive: true }));

const entries = entryPoints.filter(({ stable }) => stable);
const compilerOptions = { module: "nodenext", lib: ["esnext", "dom"], types: ["node"], strict: true };
const silent = { default: { logLevel: "none" } };

const configs = entries.map(({ specifier, folder, types }) =>
  ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      // What core passes on from the compiler is part of core's promise.
      bundledPackages: ["@granum/compiler"],
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [types] }, skipLibCheck: true },
      apiReport: {
        enabled: true,
        reportFileName: specifier.replace("@granum/", "").replaceAll("/", "-"),
        reportFolder: fresh,
        reportTempFolder: join(fresh, "drafts"),
        includeForgottenExports: true,
      },
      // Typedoc checks the comments.
      messages: { extractorMessageReporting: silent, tsdocMessageReporting: silent },
    },
  }),
);

const compilerState = CompilerState.create(configs[0], { additionalEntryPoints: entries.map(({ types }) => types) });
for (const config of configs) {
  const messageCallback = (message) => {
    message.handled = message.logLevel !== "error";
  };
  if (!Extractor.invoke(config, { compilerState, localBuild: true, messageCallback }).succeeded) process.exit(1);
}
rmSync(join(fresh, "drafts"), { recursive: true });

// The extractor notes release tags and comments, neither of which is part of the promise.
const notes = /^ *\/\/ (@public|\(undocumented\)).*\n/gm;
for (const name of readdirSync(fresh)) {
  writeFileSync(join(fresh, name), readFileSync(join(fresh, name), "utf8").replace(notes, ""));
}

if (!process.argv.includes("--check")) {
  rmSync(kept, { recursive: true, force: true });
  mkdirSync(kept);
  for (const name of readdirSync(fresh)) writeFileSync(join(kept, name), readFileSync(join(fresh, name)));
} else if (!run("git", ["--no-pager", "diff", "--no-index", kept, fresh])) {
  console.error('The public API differs from api/. If that is meant, run "npm run api" and "npx changeset".');
  process.exitCode = 1;
}
