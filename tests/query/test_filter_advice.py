import pytest
from samples import speeches

from wordrift.errors import QueryError


def test_a_misspelt_surname_finds_the_whole_name(quick_build, tmp_path):
    names = ("Ronald Wilson Reagan", "Gerald R. Ford")
    rows = [row | {"president": names[place % 2]} for place, row in enumerate(speeches(3))]
    with (
        quick_build(rows, tmp_path / "named.idx") as index,
        pytest.raises(QueryError, match=r'Did you mean "Ronald Wilson Reagan"\?'),
    ):
        index.frequency("plane", where="president=Regan")
