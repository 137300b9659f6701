"""The same product as yax_flat.py."""
import yax_flat  # noqa: F401
