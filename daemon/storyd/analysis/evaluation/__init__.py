"""The value of JavaScript code, where it can be known without running anything.

Users import `values` and `evaluate`, with `data` for plain data and `stories` for what a story means.
The rest are its parts, each built on those before: `steps`, `objects`, `functions`, `changes`, `names`, `expressions`.
"""
