"""Each harness on its seeds and on a fixed run of mutations. `make fuzz` goes much further."""
import pytest

from fuzz.seeds import write_seeds
from support.tool import BUILD, Workspace

FUZZER = BUILD / "tests" / "fuzz"
MUTATIONS = 200
# Each of these inputs makes a whole sound test.
FEWER = dict(names=40, project=120)


def harness_names():
    return Workspace(BUILD).run_beside(FUZZER, "--list").stdout.split() if FUZZER.exists() else []


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("fuzz"))
    write_seeds(workspace)
    return workspace


@pytest.mark.parametrize("name", harness_names())
def test_seeds_are_accepted_and_their_mutations_do_no_harm(seeded, name):
    """A failure leaves its input in the file last-input."""
    seeds = sorted((seeded / "seeds" / name).iterdir())
    count = FEWER.get(name, MUTATIONS)
    done = seeded.run_beside(FUZZER, f"--harness={name}", count, *seeds)
    good_seeds, good_mutations = map(int, done.stdout.split())
    assert good_seeds == len(seeds)
    assert 0 < good_mutations < count
