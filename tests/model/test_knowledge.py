import pytest

from mindmerge_core.model.knowledge import Knowledge, edited

AB = ("a", "b")
BA = ("b", "a")


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (Knowledge(required=(AB,)), "forbid", Knowledge(forbidden=(AB,))),
        (Knowledge(required=(BA,)), "forbid", Knowledge(forbidden=(AB,), required=(BA,))),
        (Knowledge(forbidden=(AB, BA)), "require", Knowledge(forbidden=(BA,), required=(AB,))),
        (Knowledge(required=(BA,)), "require", Knowledge(required=(AB,))),
        (Knowledge(required=(BA,)), "unlink", Knowledge(forbidden=(AB, BA))),
        (Knowledge(forbidden=(BA,)), "unlink", Knowledge(forbidden=(BA, AB))),
        (Knowledge(forbidden=(AB, BA)), "release", Knowledge(forbidden=(BA,))),
        (Knowledge(required=(AB,)), "release", Knowledge()),
    ],
)
def test_a_statement_about_an_arc_replaces_only_what_it_contradicts(before, edit, after):
    assert edited(before, edit, AB) == after
