// Has the routine in product.f90 compute A x. The vectors are on the host, and A is in the default space.
import { deepCopy, f64, HostSpace, i32, type View, view } from "@granum/core";
import type { ForeignLibrary } from "@granum/interop/foreign";
import { checkFortran } from "../checks.js";

async function multiply(library: ForeignLibrary, A: View<f64, 2>, x: View, Ax: View): Promise<void> {
  const product = library.fortran("product_", [i32, i32, { view: f64, rank: 2 }, { view: f64 }, { view: f64 }]);
  const [n, m] = A.extents;
  // TODO: Fortran needs a column-major matrix on the host. Copy A into one.
  product(n, m, A, x, Ax);
}

await checkFortran(multiply);
