import pytest

from wordrift.errors import QueryError


def test_values_pool_into_groups(index):
    groups = index.frequency("plane", periods='by:Author=author-0 + AUTHOR-2,"author-1"')
    assert [(each.period, each.usages) for each in groups] == [("author-0+AUTHOR-2", 24), ("author-1", 12)]


@pytest.mark.parametrize(
    ("pools", "message"),
    [("news,poetry", 'no document has genre "poetry"'), ("news,fiction+news", "twice"), ("", "list the groups")],
)
def test_bad_pools_are_refused(index, pools, message):
    with pytest.raises(QueryError, match=message):
        index.frequency("plane", periods=f"by:genre={pools}")
