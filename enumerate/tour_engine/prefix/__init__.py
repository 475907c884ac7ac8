"""The prefix engine: a depth-first search that visits every tour. It shares no logic with the frontier."""

from tour_engine.prefix.plan import load_plan, make_plan, make_table_plan

__all__ = ["load_plan", "make_plan", "make_table_plan"]
