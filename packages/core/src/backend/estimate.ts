// Counts the work of a launch. It stands here so that only programs with a profiler bundle it.
import { type Estimate, estimateWork, GranumError } from "@granum/compiler";
import { KernelDetails } from "../patterns/watched.js";
import { show } from "../text.js";
import type { LaunchDetails } from "../tools/tool.js";
import { VendorDetails } from "./vendor.js";

export function estimateLaunch(details: LaunchDetails): Estimate {
  if (details instanceof VendorDetails) return details.estimate;
  if (details instanceof KernelDetails) return estimateWork(...KernelDetails.launchOf(details));
  throw new GranumError("argument", `An estimate needs the second argument of beginKernel, but got ${show(details)}.`);
}
