"""A fixed number of iterations of conjugate gradients on a Poisson system."""
import numpy
import scipy.sparse.linalg
from sparse_cases import serve_cg

serve_cg(numpy, scipy.sparse, scipy.sparse.linalg.cg)
