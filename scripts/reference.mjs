// Builds the API reference in docs/api, or in the folder that is named. Any warning fails it.
import { join } from "node:path";
import { Application } from "typedoc";
import { entryPoints } from "./packages.mjs";
import { root } from "./setup.mjs";

const entries = entryPoints.filter(({ stable }) => stable);
const app = await Application.bootstrapWithPlugins({
  options: join(root, "typedoc.json"),
  entryPoints: entries.map(({ source }) => source.replaceAll("\\", "/")),
});
// Typedoc would name a module by its path.
app.converter.on("createDeclaration", (context, reflection) => {
  const file = context.getSymbolFromReflection(reflection)?.valueDeclaration?.fileName;
  const entry = file && entries.find(({ source }) => source === join(file));
  if (entry && reflection.parent === context.project) reflection.name = entry.specifier;
});
const project = await app.convert();
if (project) {
  app.validate(project);
  await app.generateDocs(project, process.argv[2] ?? join(root, "docs/api"));
}
process.exitCode = !project || app.logger.hasErrors() || app.logger.hasWarnings() ? 1 : 0;
