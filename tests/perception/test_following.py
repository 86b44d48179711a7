from hypothesis import given, settings
from hypothesis import strategies as st

from emocore_plugins.perception.following import Lookahead

JOBS = st.lists(st.integers(0, 12), max_size=4)


@given(st.lists(st.tuples(JOBS, JOBS), max_size=6), st.booleans())
@settings(derandomize=True)
def test_guesses_change_no_answer_and_nothing_is_done_twice(turns, eager):
    done = []
    ahead = Lookahead(lambda jobs: done.extend(jobs) or [-job for job in jobs], eager)
    for jobs, guesses in turns:
        assert ahead.answers(jobs, lambda _, guesses=guesses: guesses) == [-job for job in jobs]
    assert len(done) == len(set(done))
    assert eager or set(done) == {job for jobs, _ in turns for job in jobs}
