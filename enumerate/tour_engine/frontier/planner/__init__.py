"""The search for a good layout. With no clock and only exactly rounded arithmetic, it repeats anywhere."""
