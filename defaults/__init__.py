"""Remaking the weights of the default methods from the named data sets, and judging them on data left out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
