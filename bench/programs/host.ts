// Serves the cases as a peer serves its programs, so that Granum can run beside a copy of itself.
import { initialize } from "@granum/core";
import type { Case } from "../harness/case.js";
import { loadCases } from "../harness/cases.js";
import { granumContender } from "../harness/contender.js";
import { serve } from "../peers/serve.mjs";

await initialize();
const cases = await loadCases();
await serve(async (name, parameters) => {
  const subject = cases.find((each) => each.name === name) as Case;
  return granumContender(await subject.setUp(parameters));
});
