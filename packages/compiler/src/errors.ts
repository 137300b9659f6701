/** What kind of mistake a {@link GranumError} reports. */
export type ErrorCode =
  | "argument"
  | "compile"
  | "bounds"
  | "kernel"
  | "race"
  | "space"
  | "shape"
  | "disposed"
  | "memory"
  | "device"
  | "format"
  | "numeric";

/** The one error class that Granum throws. Its message names the cause and the fix. */
export class GranumError extends Error {
  override readonly name = "GranumError";
  readonly code: ErrorCode;
  /** The label of the kernel at fault. */
  readonly kernel?: string;
  /** The label of the view at fault. */
  readonly view?: string;

  constructor(code: ErrorCode, message: string, details: { kernel?: string; view?: string; cause?: unknown } = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    if (details.kernel !== undefined) this.kernel = details.kernel;
    if (details.view !== undefined) this.view = details.view;
  }
}
