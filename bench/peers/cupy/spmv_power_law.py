"""The same product as spmv.py, whose matrix follows the parameters."""
import spmv  # noqa: F401
