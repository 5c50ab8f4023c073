from wordrift.indexer.plan import Plan
from wordrift.present.terminal import plan_line


def line(minutes, fast_minutes):
    return plan_line(Plan(1, 1, "CPU", "int8", 60 * minutes, 1).offering_fast(60 * fast_minutes))


def test_the_small_encoder_is_offered_for_a_long_run_that_it_would_shorten():
    assert line(60, 15).endswith("With --tuning fast, a smaller and somewhat less accurate encoder: about 15 min.")
    assert "fast" not in line(20, 5)
    assert "fast" not in line(60, 60)  # a GPU that waits for its host
