"""Readers of what people type and save: sizes, squares, pieces, masks, tours, job files, b-files."""
