"""Graph files as people save them, and the commands on them."""

import json

import networkx as nx
import pandas as pd
import pytest

import knight_tours as kt
from knight_tours.cli import main
from knight_tours.formats.questions import make_question, make_questions

EDGES = ((0, 1), (0, 2), (0, 3), (1, 2), (2, 3))
HCP = "NAME : kite\nTYPE: HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : {}_LIST\nEDGE_DATA_SECTION\n"


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.hcp", HCP.format("EDGE") + " 1 2\n1 3\n4 1\n2 3\n3 4\n-1\nEOF\n"),
        ("g.HCP", HCP.format("EDGE") + "1 2 1 3 4 1\n2 3 3 4\nEOF"),
        ("g.hcp", HCP.format("ADJ") + "1 2 3 4 -1\n3 2 4 -1\n-1\n"),
        ("g.col", "c a kite\np edge 4 5\ne 1 2\ne 1 3\ne 1 4\ne 2 3\ne 3 4\n"),
        ("g.col", "Kite\np col 4 6\ne 1 2\ne 2 1\ne 1 3\ne 1 4\ne 2 3\ne 3 4\n"),
        ("g.g6", nx.to_graph6_bytes(nx.Graph(EDGES)).decode()),
        ("g.edges", "\n".join(nx.generate_edgelist(nx.Graph(EDGES)))),
        ("g.edges", "# kite\n10 20 1.5\n10\t30\t2\n\n10 100 1\n20 30 1 # last but one\n30 100 1\n"),
        ("g.edges", "source,target\na,b\na,c\na,d\nb,c\nc,d"),
        ("g.edges", "My small kite\na -- b\na-c\na - d\nb;c\nc d"),
        ("g.edges", '(0, 0) (0, 1) {}\n(0, 0) "1 x"\n(0, 0) z\n(0, 1) "1 x"\n"1 x" z'),
    ],
)
def test_forms(tmp_path, name, text):
    question = make_question(saved(tmp_path, name, text))
    assert (question.name, question.problem.graph.edges) == (name, EDGES)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.hcp", "TYPE : ATSP\nDIMENSION : 3", "not HCP"),
        ("g.col", "p sp 3 1\na 1 2 5", "directed graph"),
        ("g.g6", "&DI?AO?", "directed graph"),
        ("g.edges", "a -> b", "directed graph"),
        ("g.hcp", HCP.format("EDGE") + "1 2\n2 3\n", "stop short"),
        ("g.hcp", HCP.format("EDGE") + "1 5\n-1", "an edge has '5', but the nodes are 1 to 4"),
        ("g.hcp", HCP.format("EDGE") + "1 2\n-1\nFIXED_EDGES :\n1 2\n-1", "--through"),
        ("g.hcp", "1 2\n2 3", "must have a DIMENSION"),
        ("g.col", "p edge 3 3\ne 1 2", "announces '3' edges, but lists 1"),
        ("g.col", "e 1 2", "no line 'p edge"),
        ("g.g6", "Dh", "not a whole graph"),
        ("g.g6", "", "no graph"),
        ("g.edges", "1 2\n2 3 4 5\n3 1", "line 2 is not an edge"),
        ("g.edges", "3 3\n1 2\n2 3\n3 1", "numbers of nodes and edges"),
        ("g.edges", "# nothing", "no nodes"),
    ],
)
def test_bad_files(tmp_path, name, text, cause):
    with pytest.raises(kt.BadInput, match=f"cannot read .*{name}: .*{cause}"):
        make_question(saved(tmp_path, name, text))


def test_a_huge_number_of_nodes_is_refused_at_once(tmp_path):
    with pytest.raises(kt.TooLarge, match="limit"):
        make_question(saved(tmp_path, "g.col", "p edge 99999999999 0"))


def test_nodes_without_edges_count_and_graph6_may_hold_several_graphs(tmp_path):
    assert make_question(saved(tmp_path, "g.col", "p edge 3 1\ne 1 2")).squares == 3
    questions = make_questions(saved(tmp_path, "g.g6", "Bw\nC~\n"))
    assert [(each.name, each.squares) for each in questions] == [("g.g6#1", 3), ("g.g6#2", 4)]


def test_commands_use_the_names_of_the_nodes(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "g.edges", 'Z\u00fcrich St-Gall\nSt-Gall a\\b\na\\b Z\u00fcrich\na\\b "d"')
    question = ["g.edges", "--start", "d", "--through", "a\\b-St-Gall", "--jobs", "1"]
    tour = ["d", "a\\b", "St-Gall", "Z\u00fcrich"]

    def printed(*words):
        assert main([*words, *question]) == 0
        return capsys.readouterr().out

    assert json.loads(printed("count", "--kind", "open", "--json"))["tours"] == "1"
    assert kt.verify(printed("list"), board="g.edges").tour.names == tour
    assert json.loads(printed("sample", "--json"))["tour"] == tour
    assert "d 1" in printed("squares")
    printed("list", "--out", "tours.parquet")
    assert list(pd.read_parquet("tours.parquet").iloc[0]) == tour
    assert main(["squares", *question, "--out", "map.png"]) == main(["list", *question, "--features"]) == 2
    assert main(["report"]) == 0
