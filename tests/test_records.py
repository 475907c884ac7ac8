"""The committed records open, whole, and agree with their b-files and their own shards."""

# ruff: noqa: F811 (the imported fixture is named again as an argument)

from pathlib import Path

import knight_tours as kt
from counting_fixtures import cli  # noqa: F401
from knight_tours.running import plans
from knight_tours.running.job import Job
from knight_tours.running.settings import Settings
from knight_tours.store.shards import job_folders, read_jobs

RECORDS = Path(__file__).parents[1] / "results" / "records"


def test_the_records_pass_check_with_their_bfiles(cli):
    bfiles = [word for path in sorted(RECORDS.glob("b*.txt")) for word in ("--bfile", path)]
    ran = cli("check", "--results", RECORDS, *bfiles, "--json")
    assert ran.status == 0, ran.err
    assert bfiles and len(ran.rows) == len(kt.load(RECORDS, runs=True))


def test_each_long_count_is_the_sum_of_its_stored_shards():
    jobs = read_jobs(job_folders(RECORDS))
    counts = kt.load(RECORDS, runs=True).set_index("plan")["tours"]
    assert {stored.recipe.question.name for stored in jobs} >= {"9x9", "9x10"}
    for stored in jobs:
        job = Job(plans.rebuild(stored.recipe), stored.recipe, Settings(), [stored])
        assert int(job.total(stored.recipe.question)["tours"]) == counts[stored.recipe.plan]
