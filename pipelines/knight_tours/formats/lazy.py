"""A sequence whose items are made on demand, so that one tour of a long file costs no more than that tour."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, overload

_Item = TypeVar("_Item")
_Source = TypeVar("_Source")


class Mapped(Sequence[_Item]):
    """What `make` gives for each of `sources`. Nothing is kept."""

    def __init__(self, make: Callable[[_Source], _Item], sources: Sequence[_Source]) -> None:
        self._item: Callable[[int], _Item] = lambda index: make(sources[index])
        self._indexes = range(len(sources))

    def __len__(self) -> int:
        return len(self._indexes)

    def __iter__(self) -> Iterator[_Item]:
        return map(self._item, self._indexes)

    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_Item]: ...
    def __getitem__(self, index: int | slice) -> _Item | Sequence[_Item]:
        chosen = self._indexes[index]
        return Mapped(self._item, chosen) if isinstance(chosen, range) else self._item(chosen)
