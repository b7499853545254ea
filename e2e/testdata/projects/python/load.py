import ctypes

# A framework that was imported earlier has loaded this one, wherever the loader found it.
ctypes.CDLL("libstdc++.so.6")
ctypes.CDLL("./module.so").report()
