"""The committed records open, whole, and agree with their b-files and their own shards."""

import re
from itertools import chain
from pathlib import Path

import pandas as pd

import knight_tours as kt
from knight_tours.running.runner import replay
from knight_tours.settings import Settings
from knight_tours.store.shards import by_plan, read_shards, shard_folders

RECORDS = Path(__file__).parents[2] / "results" / "records"


def test_the_records_pass_check_with_their_bfiles(cli):
    bfiles = [word for path in sorted(RECORDS.glob("b*.txt")) for word in ("--bfile", path)]
    ran = cli("check", "--results", RECORDS, *bfiles, "--json")
    assert ran.status == 0, ran.err
    assert bfiles and len(ran.rows) == len(kt.load(RECORDS, runs=True))


def test_each_evidence_page_has_its_count_its_confirmations_and_its_plans():
    runs, paths = kt.load(RECORDS, runs=True), sorted(RECORDS.glob("evidence/*.md"))
    parts = [re.split(r"(?m)^#+ The count of ", path.read_text(encoding="utf-8"))[1:] for path in paths]
    assert parts and all(parts)
    for part in chain(*parts):
        title, _, page = part.partition("\n")
        own = runs[runs["label"] == title]
        assert len(own) and all(f"**{tours}**" in page for tours in own["tours"])
        agreeing = own["confirmations"].min()
        assert (f"confirmed by {agreeing} independent runs" if agreeing > 1 else "counted once") in page
        assert all(f"`{plan}.json`" in page for plan in own["plan"])


def test_the_six_censuses_by_angle_give_each_tour_of_the_chessboard_64_angles():
    tables = [pd.read_parquet(path) for path in RECORDS.glob("census/8x8-closed-angle_*")]
    (tours,) = {table["tours"].sum() for table in tables}
    assert len(tables) == 6
    assert (
        sum((table.filter(like="angle_").squeeze() * table["tours"]).sum() for table in tables) == 64 * tours
    )


def test_each_long_count_is_the_sum_of_its_stored_shards():
    runs = [replay(group, Settings(), vouch=False) for group in by_plan(read_shards(shard_folders(RECORDS)))]
    counts = kt.load(RECORDS, runs=True).set_index(["question", "plan"])["tours"].to_dict()
    finished = [run for run in runs if (run.recipe.question.key, run.plan.id) in counts]
    assert {run.recipe.question.name for run in finished} >= {"9x9", "9x10"}
    for run in finished:
        question, answer = run.recipe.question, run.answer()
        tours = answer[question.strip.cols] if run.plan.purpose == "strip" else answer
        assert tours == counts[question.key, run.plan.id]
