"""Many tours at once: every one, or a uniform sample, and their features."""
