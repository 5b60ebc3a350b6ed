# A 30 m × 17 m warehouse, drawn by scripts/draw_warehouse.py.
# Try it from (2, 2), on the loading floor, to (27, 10), in the packing room.
image: warehouse.png
mode: trinary
resolution: 0.05
origin: [-0.5, -0.5, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
