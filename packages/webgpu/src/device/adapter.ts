// What an adapter is, from what it says of itself.

/** Not every implementation flags its software adapter, so the known ones are also recognised by name. */
export function isSoftware(info: GPUAdapterInfo): boolean {
  const names = `${info.architecture} ${info.device} ${info.description}`;
  return info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic.render/i.test(names);
}

export function describeAdapter(info: GPUAdapterInfo): string {
  const name = [info.vendor, info.device || info.architecture].filter(Boolean).join(" ") || "unnamed adapter";
  return `${name}${isSoftware(info) ? ", a software adapter" : ""}`;
}
