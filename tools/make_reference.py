"""Remake the built-in chance tables of part correspondence.

Run it after changing the generated outlines, the key points, the part code or the tables' layout.
"""

from shapekin._core.correspond import compute_tables
from shapekin._pairwise.cpf_tables import BUILT_IN_TABLES, built_in_shapes, reference_parts

if __name__ == "__main__":
    size = BUILT_IN_TABLES.write_bytes(compute_tables(reference_parts(built_in_shapes())))
    print(f"wrote {size:,} bytes to {BUILT_IN_TABLES}")
