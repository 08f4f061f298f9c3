"""These files run inside the port's own interpreter.

That may be Python 3.8, with neither bdt nor numpy. So they import only the standard library, and IPython for
a notebook. `main.py` loads them as a package of their own.
"""
