"""The tree layout."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from dtviz.diagram.layout import GAP, compute_centers


@given(st.lists(st.sampled_from([0, 0, 2, 2, 3, 5]), max_size=60), st.data())
def test_boxes_are_ordered_and_apart_and_parents_stay_over_their_children(child_counts, data):
    parents, depths = [0], [0]
    for parent, count in enumerate([2, *child_counts]):
        if parent < len(parents):
            parents += [parent] * count
            depths += [depths[parent] + 1] * count
    widths = [data.draw(st.integers(20, 200)) for _ in parents]
    centers = compute_centers(tuple(widths), tuple(parents))
    for left, right in pairwise(range(len(parents))):
        if depths[left] == depths[right]:
            assert centers[right] - centers[left] >= (widths[left] + widths[right]) / 2 + GAP - 1
    for parent in set(parents):
        children = [centers[index] for index in range(1, len(parents)) if parents[index] == parent]
        assert children[0] <= centers[parent] <= children[-1]


def test_leaf_between_two_wide_subtrees_is_centered():
    centers = compute_centers((20, 20, 20, 20, 100, 100, 100, 100), (0, 0, 0, 0, 1, 1, 3, 3))
    assert centers[1:] == (106, 218, 330, 50, 162, 274, 386)


def test_centering_a_child_does_not_move_it_past_its_parent():
    centers = compute_centers((20,) * 12 + (37,), (0, 0, 0, 2, 2, 2, 2, 2, 7, 7, 9, 9, 9))
    assert centers[8] <= centers[7] <= centers[9]
