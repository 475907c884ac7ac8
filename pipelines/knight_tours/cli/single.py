"""The commands for single tours: `find`, `verify`, `draw` and `info`."""
