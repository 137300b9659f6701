// The tools that need Node.
export { type HtmlReportOptions, htmlReport } from "./html/report.js";
/** @internal Core calls it for GRANUM_TOOLS. */
export { toolsNamed } from "./named.js";
export { type NvtxOptions, nvtx } from "./nvtx.js";
