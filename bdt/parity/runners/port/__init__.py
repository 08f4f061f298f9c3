"""What runs inside the port's own interpreter.

That may be Python 3.8, with neither bdt nor numpy. So these files import only the standard library, and
`main.py` loads the others by their paths.
"""
