import os
from pathlib import Path

import pytest

from fairgui.gui.system_libraries import missing_libraries_message

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if message := missing_libraries_message():
    pytest.exit(message, returncode=2)

from hypothesis import settings
from msgspec.structs import replace

from fairgui.audit.mitigation_plan import Mitigation
from fairgui.mitigation.catalogue import METHODS
from fairgui.models.catalogue import MODELS
from tests.helpers import CHOSEN, applications, cases, finished_audit, probing_plan, training_plan

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a file or a slow audit go to one worker, so that fixtures are made once."""
    for item in items:
        # Some tests take a fixture's name as a parameter.
        asked = getattr(item, "callspec", None)
        names = {*item.fixturenames, *map(str, asked.params.values() if asked else ())}
        is_slow = names & {"searched", "searched_audit", "trained", "trained_audit"}
        item.add_marker(pytest.mark.xdist_group("slow_audits" if is_slow else item.path.stem))


@pytest.fixture(scope="session")
def public_data():
    """The path of a public data set, which the project does not hold."""
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FAIRGUI_TEST_DATA", default))

    def find(name):
        if not (folder / name).exists():
            pytest.skip(f"{name} is not in FAIRGUI_TEST_DATA")
        return folder / name

    return find


@pytest.fixture(scope="session")
def trained_audit(tmp_path_factory):
    """With every model and every analysis, on generated cases."""
    cases().to_csv(data := tmp_path_factory.mktemp("trained") / "data.csv", index=False)
    return finished_audit(
        data,
        replace(
            training_plan(tuple(kind.key for kind in MODELS), slow_interactions=True),
            population=(("sex", "Female", 0.5),),
        ),
    )


@pytest.fixture(scope="session")
def probed_audit(tmp_path_factory):
    """Recorded decisions, scores and amounts, with every further analysis."""
    applications().to_csv(data := tmp_path_factory.mktemp("probed") / "data.csv", index=False)
    return finished_audit(data, probing_plan())


@pytest.fixture(scope="session")
def searched_audit(tmp_path_factory):
    """With every mitigation method tried, and one alternative of each sort chosen."""
    wanted = Mitigation(tuple(method.key for method in METHODS), chosen=CHOSEN)
    cases(2500).to_csv(data := tmp_path_factory.mktemp("searched") / "data.csv", index=False)
    return finished_audit(data, replace(training_plan(("logistic",)), mitigation=wanted))


@pytest.fixture(scope="session")
def trained(trained_audit):
    return trained_audit[1]


@pytest.fixture(scope="session")
def probed(probed_audit):
    return probed_audit[1]


@pytest.fixture(scope="session")
def searched(searched_audit):
    return searched_audit[1]
