"""The commands for many tours: `list` and `sample`."""
