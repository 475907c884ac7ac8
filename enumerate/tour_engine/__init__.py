"""The mathematics behind knight-tours: boards, graphs, the counting engines and the finders.

This package is private. It touches no user's files, starts no workers, prints nothing and never sees a
published value. Programs use `knight_tours`.
"""
