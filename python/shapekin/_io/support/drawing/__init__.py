"""What SVG and DXF share: turning the lines of a drawing into parts.

A *stroke* is one drawn line, open or closed. A *loop* is a closed stroke. A *part* is a loop with
the loops just inside it as its holes.

`strokes` joins strokes end to end, `network` finds the outlines among lines that branch or overlap,
and `parts` nests the loops and sorts them into parts.
"""
