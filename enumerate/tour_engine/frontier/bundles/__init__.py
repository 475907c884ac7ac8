"""Bundles: many states that differ only in ends which never move again, swept as one vector of counts.

On a wide board, patterns are few and blocks are huge. A loose end on a cut square whose edges are all decided
never moves again, and the sweep treats all such ends alike. So up to six of them are *frozen* in each block,
and *labelled* 0, 1, ... as they freeze. The other ends are *live*.

tether     a path from a live end to a frozen one
outline    a pairing of the live ends, which does not say to which label each tether leads (`outlines`)
labelling  the partner of each label, a tether or another label (`labellings`)
bundle     an outline and a 32-bit count for each labelling, zeros included (`merging`)
effect     what an operation does to the tethers, and so to all the labellings alike (`shuffles`)
leg        one step, or a few that are taken together (`legs`)
sector     the sums or the differences of the counts over swaps of two labels, swept by itself (`sectors`)
window     a run of levels that is made for some of its patterns at a time (`windows`)

`counting.count_in_bundles` is the way in.
"""
