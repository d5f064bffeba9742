"""The libFuzzer mutator, in the C example. Effort is counted in runs, never in time."""

import pytest
from race import build, runs_to_crash


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return build(tmp_path_factory.mktemp("mutator"), has_mutator=True)


def test_the_mutator_finds_the_fault_in_a_handler_from_no_seeds(target, tmp_path):
    for seed in (1, 2, 3):
        runs, _, log = runs_to_crash(target, seed, tmp_path / str(seed), ["-runs=300000"])
        assert runs and "global-buffer-overflow" in log and " in schedule " in log, log[-2000:]
