// The plugin for webpack.
import { plugin } from "./unplugin.js";

export type { PluginOptions } from "./unplugin.js";

/** Makes the webpack plugin that marks kernels. */
const granum: typeof plugin.webpack = plugin.webpack;
export default granum;
