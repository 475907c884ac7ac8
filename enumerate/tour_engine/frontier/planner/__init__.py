"""The search for a good layout. It uses no clock and only exactly rounded arithmetic, so it repeats anywhere."""
