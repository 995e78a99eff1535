"""Code compiled for another processor plays the same games.

Numba chooses its processor at import, so this file is also the script that plays them.
"""

import contextlib
import json
import os
import platform
import shlex

import llvmlite.binding as llvm
import pytest

import cardsim
from cardsim._engine.compiling import jit
from cardsim._engine.scalar.driver import play_games
from cardsim._running.plan import make_plan
from cardsim._running.play.lane_table import lane_table
from cardsim._running.play.table import Keep
from tests.game.test_golden_games import GOLDEN
from tests.support import DECK_60, ROOT, cli, python

pytestmark = pytest.mark.integration

# A name alone would keep this machine's features.
FEATURES = {"generic": "", "haswell": "+avx2,+bmi,+bmi2,+fma,+lzcnt,+popcnt"}
# .ci/compatibility asks for the other.
PROCESSOR = os.environ.get("CARDSIM_TEST_PROCESSOR", "generic")
LANE_PLAN = make_plan(
    "greedy,random,tactician,thrifty,child", DECK_60, cardsim.Rules(mode="full"), 0, "rotate"
)


def golden_games():
    told = {}
    with contextlib.chdir(DECK_60.parent):
        for path in GOLDEN:
            command = path.read_text(encoding="utf-8").partition("\n")[0]
            told[path.stem] = f"{command}\n{cli(*shlex.split(command)[2:]).out}"
    return told


def mixed_games():
    lineup = ["greedy", "random", "tactician", "ismcts:simulations=60", "master:search=30"]
    runs = [
        cardsim.simulate(lineup, 200, deck=DECK_60, rules=cardsim.Rules(hand_size=size), jobs=1)
        for size in (5, 8)
    ]
    return [run.games.to_csv().splitlines() for run in runs]


def lane_games():
    lanes = lane_table(LANE_PLAN)
    chunk = lanes.play(range(300), Keep(details=True))
    return chunk.outcomes.tobytes().hex() + chunk.details.tobytes().hex()


def compiled_code():
    """The IR of the engines and the strategies, which only code that was not cached still has."""
    kernels = [play_games, *lane_table(LANE_PLAN).kernels]
    results = [*(kernel.load() for kernel in kernels), *jit._entries.values()]
    return [result.library.get_llvm_str() for result in results]


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    variables = {
        "NUMBA_CPU_NAME": PROCESSOR,
        "NUMBA_CPU_FEATURES": FEATURES[PROCESSOR],
        "CARDSIM_CACHE_DIR": str(tmp_path_factory.mktemp("cache")),
    }
    done = python("-m", __name__, cwd=ROOT, env=os.environ | variables)
    assert done.code == 0, done.err
    return json.loads(done.out)


def test_each_processor_gets_its_own_form_of_nth(elsewhere):
    assert any("llvm.x86" in code for code in elsewhere["code"]) == (PROCESSOR != "generic")


def test_the_golden_games_are_the_same(elsewhere):
    assert elsewhere["golden"] == {path.stem: path.read_text(encoding="utf-8") for path in GOLDEN}


def test_the_stronger_strategies_play_the_same_with_small_and_large_hands(elsewhere):
    assert elsewhere["mixed"] == mixed_games()


def test_lanes_play_the_same(elsewhere):
    assert elsewhere["lanes"] == lane_games()


@pytest.mark.skipif(PROCESSOR != "generic", reason="only the portable form is meant for Arm")
@pytest.mark.skipif(platform.machine() in ("aarch64", "arm64"), reason="it has just run on Arm")
def test_the_portable_code_compiles_for_arm(elsewhere, tmp_path):
    paths = [tmp_path / f"{index}.ll" for index in range(len(elsewhere["code"]))]
    for path, code in zip(paths, elsewhere["code"], strict=True):
        path.write_text(code, encoding="utf-8")
    # LLVM ends the process when it cannot compile something.
    script = f"import sys, {__name__} as test; print(test.arm_assembly(sys.argv[1:]))"
    done = python("-c", script, *paths, cwd=ROOT)
    assert done.code == 0, done.err
    assert "\trbit\t" in done.out  # Arm's way to the lowest member of a set.


def arm_assembly(paths):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    texts = []
    for path in paths:
        with open(path, encoding="utf-8") as file:
            module = llvm.parse_assembly(file.read())
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        texts.append(machine.emit_assembly(module))
    return "\n".join(texts)


if __name__ == "__main__":
    games = {"golden": golden_games(), "mixed": mixed_games(), "lanes": lane_games()}
    print(json.dumps(games | {"code": compiled_code()}))
