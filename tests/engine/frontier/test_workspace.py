import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forced import space_of
from tour_engine.plans import ShardTooLarge


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 300)), max_size=40))
def test_arrays_never_overlap_and_all_their_words_come_back(requests):
    space, held = space_of(8 * 4096), {}
    for number, (place, size) in enumerate(requests):
        held[place] = number, space.joined([np.full(size, number)])[1:]  # A view keeps its array too.
        assert all((array == own).all() for own, array in held.values())
    held.clear()
    assert len(space.take(4096)) == 4096


def test_a_page_is_as_large_as_there_is_room_for():
    space = space_of(8 * 64)
    first, _kept = space.take(16), space.take(40)
    del first
    assert len(space.page(4, 100)) == 16
    with pytest.raises(ShardTooLarge):
        space.page(17, 100)


def test_the_end_of_a_page_can_be_given_back():
    space = space_of(8 * 64)
    space.trim(page := space.page(64, 64), 9)
    assert space.address(rest := space.take(48)) == 16
    del page
    assert space.free_words == 64 - len(rest)
