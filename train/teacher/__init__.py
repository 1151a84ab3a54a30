"""The sources of rows that ask the solver. `sources.py` lists them."""
