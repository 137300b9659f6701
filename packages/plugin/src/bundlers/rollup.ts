// The plugin for Rollup.
import { plugin } from "./unplugin.js";

export type { PluginOptions } from "./unplugin.js";

/** Makes the Rollup plugin that marks kernels. */
const granum: typeof plugin.rollup = plugin.rollup;
export default granum;
