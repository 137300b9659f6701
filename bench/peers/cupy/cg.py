"""A fixed number of iterations of conjugate gradients on a Poisson system."""
import cupy
import cupyx.scipy.sparse.linalg
from sparse_cases import serve_cg

serve_cg(cupy, cupyx.scipy.sparse, cupyx.scipy.sparse.linalg.cg, cupy.cuda.Device().synchronize)
