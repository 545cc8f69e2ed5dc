"""Pictures and tables, with no knowledge of what they show.

A result lays itself out once, as a `Scene`, which matplotlib and SVG both draw. It lists itself
once, as a `Table`, which becomes a DataFrame, CSV or JSON.
"""
