"""Pictures of tours and of their statistics."""
