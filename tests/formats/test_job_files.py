"""Reading job files."""

from pathlib import Path

import pytest

from knight_tours import BadInput
from knight_tours.formats.job_files import Entry, read_job_file
from knight_tours.formats.questions import make_question
from knight_tours.settings import Part, Settings


def job_of(folder, text, encoding="utf-8"):
    (folder / "job.toml").write_bytes(text.encode(encoding))
    return read_job_file(folder / "job.toml")


def test_every_key_with_paths_relative_to_the_file(tmp_path):
    (tmp_path / "ring.txt").write_text("XXX\nX.X\nXXX")
    job = job_of(
        tmp_path,
        """
        results = "out"
        memory = "1GiB"
        [[count]]
        boards = ["ring.txt"]
        free = "X"
        kind = "open"
        start = "a1"
        end = "c1"
        piece = "king"
        wrap = "rows"
        engine = "prefix"
        jobs = 3
        plan = "plans/ring.json"
        part = "1/2"
        dask = "tcp://127.0.0.1:8786"
        recount = true
        force = true
        [[count]]
        boards = [5]
        kind = "closed"
        undirected = true
        distinct = true
        memory = "2GiB"
        plan_seed = 7
        results = "other"
        """,
    )
    ring = make_question(
        tmp_path / "ring.txt", free="X", kind="open", start="a1", end="c1", piece="king", wrap="rows"
    )
    assert job == [
        Entry(
            [ring],
            Settings(
                engine="prefix",
                jobs=3,
                memory=1 << 30,
                results=tmp_path / "out",
                plan=tmp_path / "plans/ring.json",
                part=Part(1, 2),
                dask="tcp://127.0.0.1:8786",
                recount=True,
                force=True,
            ),
        ),
        Entry(
            [make_question(5, kind="closed", distinct=True)],
            Settings(memory=2 << 30, results=tmp_path / "other", plan_seed=7),
        ),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    job = job_of(tmp_path, '# Small boards\r\n\r\n[[count]]  \r\nboards = ["5..6"]', encoding)
    assert {(question.kind, question.name) for question in job[0].questions} == {
        (kind, name) for kind in ("closed", "open") for name in ("5x5", "6x6")
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[count]]\nboard = [5]", "table 1: unknown key 'board': did you mean 'boards'"),
        ("[[counts]]\nboards = [5]", "did you mean 'count'"),
        ("result = 'x'\n[[count]]\nboards = [5]", "did you mean 'results'"),
        ("[[count]]\nboards = [5]\n[[count]]\nkind = 'open'", "table 2: it names no boards"),
        ("[[count]]\nboards = [5]\ndirected = 'yes'", "true or false"),
        ("[[count]]\nboards = [5]\njobs = true", "whole number"),
        ("[[count]]\nboards = [5]\njobs = 0", "from 1 to"),
        ("[[count]]\nboards = [5]\nkind = []", "kinds is empty"),
        ("[[count]]\nboards = [5]\nengine = 'fronteer'", "did you mean 'frontier'"),
        ("[[count]]\nboards = [5]\ndirected = true\nundirected = true", "contradict"),
        ("[[count]]\nboards = [5]\nplan = 'p'\nplan_seed = 1", "--plan cannot go with"),
        ("[[count]]\nboards = [[5, 6]]", "not a board"),
        ("[[count]]\nboards = ['lost.txt']", "lost.txt"),
        ("[[count]]\nboards = [5x5]", "line 2.*needs quotes"),
        ("[[count]]\nboards = [\u201c5x5\u201d]", "curly quotes"),
        ("memory 1GiB\n[[count]]\nboards = [5]", "not valid TOML.*line 1"),
        ("Small boards\n[[count]]\nboards = [5]", "a title needs #"),
        ("[[count]]\nboards =\u00a0[5]", "no-break spaces"),
        ("count = 3", r"no \[\[count\]\] table"),
        ("", r"no \[\[count\]\] table"),
    ],
)
def test_bad_job_files(tmp_path, text, cause):
    with pytest.raises(BadInput, match=f"job.toml.*{cause}"):
        job_of(tmp_path, text)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[2].glob("pipelines/*.toml")), ids=lambda p: p.name
)
def test_the_projects_own_job_files(path):
    assert all(count.questions for count in read_job_file(path))
