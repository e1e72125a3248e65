"""The value of JavaScript code, where it can be known without running anything.

`evaluate` is the way in, and `data` turns what it finds into plain data. The other modules are its parts.
"""
