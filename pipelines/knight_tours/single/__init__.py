"""Single tours: searching for one, judging one, and describing a board."""
