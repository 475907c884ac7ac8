"""Files that could be taken for another board, graph or tour. Each is read rightly, or refused."""

import networkx as nx
import pytest

import knight_tours as kt

TOWNS = "Paris,Lyon\nLyon,Nice\nNice,Lille\nLille,Paris\nParis,Nice\n"
SQUARE = "1 2\n2 3\n3 4\n4 1\n"
HCP = "TYPE : HCP\nDIMENSION : 4\n{}\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("index", [True, False])
def test_an_edge_list_saved_by_pandas(saved, index):
    text = nx.to_pandas_edgelist(nx.dodecahedral_graph()).to_csv(index=index)
    assert kt.count(saved("g.edges", text), kind="closed") == 30


@pytest.mark.parametrize("top", ["", "source,target\n", "French towns\n", "Roads\nsource,target\n"])
def test_a_line_that_is_plainly_no_edge_is_passed_over(saved, top):
    assert kt.count(saved("g.edges", top + TOWNS)) == 12


@pytest.mark.parametrize("top", ["u,v\n", "0,1\n", "Origin,Destination\n"])
def test_a_first_line_that_may_be_an_edge_or_a_header_is_refused(saved, top):
    with pytest.raises(kt.BadInput, match=r"line 1, .* could be an edge, or else a title"):
        kt.count(saved("g.edges", top + TOWNS))
    assert kt.count(saved("g.edges", f"# {top}{TOWNS}")) == 12


@pytest.mark.parametrize(
    ("text", "tours"),
    [
        ("Le Havre,Paris\n" + TOWNS, 4),
        ("1 2\n2.0 3\n3 1\n", 6),
        ("1 2 1.5E+00\n1 3 2\n2 3 4\n", 6),
        ('"C #2",A\nA,"C #3"\n', 2),
        ("0,1,{'length': 4, 'kind': 'road'}\n1,2,{'length': 1}\n", 2),
    ],
)
def test_names_numbers_and_weights(saved, text, tours):
    assert kt.count(saved("g.edges", text)) == tours


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.edges", "A,C #2\nA,C #3\n", "a comment or part of a name"),
        ("g.edges", TOWNS + "LYON,Lille\n", "'LYON' and 'Lyon' could be one node or two"),
        ("g.edges", TOWNS + "Lyon.,Lille\n", "could be one node or two"),
        ("g.edges", "a,1\n01,b\na,b\n", "could be one node or two"),
        ("g.edges", "source,target\n(id),(no.)\n" + TOWNS, "line 2, .* could be an edge"),
        ("g.edges", "{{0, 1}, {1, 2}, {2, 0}}", "line 1 is not an edge"),
        ("g.edges", "[0, 1]\n[1, 2]\n[2, 0]\n", "line 1"),
        ("g.edges", "p edge 3 3\ne 1 2\ne 2 3\ne 3 1\n", "DIMACS"),
        ("g.col", "p edge 4 4\ne 1 2\ne 2 3\n", "cut short"),
        ("g.hcp", HCP.format("EDGE_DATA_SECTION\n1 2 4 -1\n3 2 4 -1\n-1"), "EDGE_DATA_FORMAT"),
        ("g.hcp", HCP.format(f"EDGE_DATA_FORMAT : EGDE_LIST\nEDGE_DATA_SECTION\n{SQUARE}-1"), "FORMAT"),
        ("matrix.txt", "0 1 1\n1 0 1\n1 1 0\n", "adjacency matrix"),
        ("mask.txt", "....\n...\n....\n", "line 2 has 3 cells .* write # for each hole"),
    ],
)
def test_a_file_that_is_not_understood_whole_is_refused(saved, name, text, cause):
    with pytest.raises(kt.BadInput, match=cause):
        kt.count(saved(name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.hcp", HCP.format(f"EDGE_DATA_SECTION {SQUARE}-1")),
        ("g.clq", "p edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n"),
        ("g.edge", "p edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n"),
        ("g.s6", nx.to_sparse6_bytes(nx.cycle_graph(4)).decode()),
        ("g.graphml", "\n".join(nx.generate_graphml(nx.cycle_graph(4)))),
        ("g.gml", "\n".join(nx.generate_gml(nx.cycle_graph(4)))),
    ],
)
def test_graph_formats(saved, name, text):
    assert kt.count(saved(name, text)) == 8


def test_a_blank_last_step_is_no_hole():
    grid = "10  7  4  1\n 5  2 11  8\n    9  6  3"
    with pytest.raises(kt.BadInput, match="--holes ' '"):
        kt.verify(grid)
    assert kt.verify(grid, holes=" ").squares == 11


@pytest.mark.parametrize(
    "text", ["1->2->3->4->1", "Cycle: 1 2 3 4", "TYPE : TOUR\nTOUR_SECTION\n1\n2\n3\n4\n-1"]
)
def test_tours_of_a_graph(saved, text):
    assert kt.verify(text, board=saved("g.edges", SQUARE)).closed


def test_a_word_that_is_no_node_is_not_understood(saved):
    with pytest.raises(kt.BadInput, match="not a node of the graph"):
        kt.verify("1 then 2 3 4", board=saved("g.edges", SQUARE))


def test_a_square_in_brackets_could_count_from_0_or_1():
    with pytest.raises(kt.BadInput, match="write 1,1 for the first, 2,2 for the second"):
        kt.count("5x5", start="(1,1)")


def test_what_is_printed_is_read_back(cli, saved):
    row = kt.counts("..#.", piece="wazir").iloc[0]
    assert kt.counts(row["mask"], piece="wazir")["question"][0] == row["question"]
    second = kt.counts(saved("g.g6", "Bw\nC~\n"))["board"][1]
    assert kt.count(second, kind="closed") == 3
    towns = saved("towns.edges", TOWNS.replace("Lyon", "New York"))
    for form in ((), ("--csv",), ("--json",)):
        assert cli("verify", saved("tours.txt", cli("list", towns, *form).out), "--board", towns).status == 0


def test_one_tour_of_a_long_list_is_read_alone(saved):
    line = " ".join(kt.find("5x5").names)
    assert kt.draw(saved("list.txt", f"{line}\n" * 9 + "a1 unreadable\n"), nth=5).svg
