// Plain WebGPU, with no Granum in it: draws pairs of f32 from a buffer as points.

const code = `
  @vertex fn place(@location(0) point: vec2f) -> @builtin(position) vec4f { return vec4f(point, 0, 1); }
  @fragment fn colour() -> @location(0) vec4f { return vec4f(1, 0.8, 0.4, 1); }`;

export function pointPainter(
  device: GPUDevice,
  canvas: HTMLCanvasElement,
  { buffer, offset, size }: GPUBufferBinding,
): (count: number) => void {
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });
  const module = device.createShaderModule({ code });
  const pipeline = device.createRenderPipeline({
    layout: "auto",
    vertex: {
      module,
      buffers: [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] }],
    },
    fragment: { module, targets: [{ format }] },
    primitive: { topology: "point-list" },
  });
  return (count) => {
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] });
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, buffer, offset, size);
    pass.draw(count);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
