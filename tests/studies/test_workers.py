"""Workers end with the command, however it ends, and a cluster's failings are explained."""

import os
import signal
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import grmd_gui
from grmd_gui.common.errors import InputError
from grmd_gui.studies.parallel import Workers

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
# The real entry point, around a command that is writing a file while its jobs never finish.
ENDLESS = """
import os, sys, time
from functools import partial
from pathlib import Path
import numpy as np
from grmd_gui.cli import main
from grmd_gui.cli.app import app
from grmd_gui.common.files import replacing
from grmd_gui.common.progress import check
from grmd_gui.studies.parallel import Workers

def job(folder, data):
    mark = folder / f"busy-{os.getpid()}"
    mark.touch()
    try:
        for _ in range(1200):
            time.sleep(0.1)
            check()
    finally:
        mark.unlink()

@app.command()
def endless(folder: Path, cluster: str = "", between: bool = False):
    jobs = [partial(job, folder, np.ones(300_000))] * 2
    with replacing(folder / "out" / "table.csv") as temporary:
        temporary.write_text("half")
        results = Workers(2, cluster or None).run([int] * between + jobs)
        for _ in results:
            time.sleep(120)

main()
"""


def soon(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def endless(tmp_path):
    """Starts the command, and returns it with its children once both jobs are under way."""
    started = []

    def start(*options):
        temporary = tmp_path / "temporary"
        temporary.mkdir()
        variables = dict.fromkeys(("TMPDIR", "JOBLIB_TEMP_FOLDER"), str(temporary))
        with (tmp_path / "stderr").open("w") as stderr:
            command = psutil.Popen(
                [sys.executable, "-c", ENDLESS, "endless", tmp_path, *options],
                cwd=Path(grmd_gui.__file__).parents[1],
                env=os.environ | variables,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        started.append(command)
        assert soon(lambda: len(list(tmp_path.glob("busy-*"))) == 2)
        started.extend(command.children(recursive=True))
        return command, started[1:]

    yield start
    for process in filter(alive, started):
        process.kill()


@posix
@pytest.mark.parametrize(
    ("name", "to_group", "options"),
    [
        ("SIGTERM", False, []),
        ("SIGTERM", False, ["--between"]),
        ("SIGTERM", True, []),
        ("SIGHUP", True, []),
        ("SIGINT", True, ["--between"]),
        ("SIGKILL", False, []),
    ],
)
def test_a_signalled_command_leaves_nothing(endless, tmp_path, name, to_group, options):
    command, children = endless(*options)
    number = getattr(signal, name)
    (os.killpg if to_group else os.kill)(command.pid, number)
    status = command.wait(30)
    assert soon(lambda: not any(map(alive, children)), 20)
    assert list((tmp_path / "temporary").iterdir()) == []
    if name != "SIGKILL":
        assert list((tmp_path / "out").iterdir()) == []
        assert (status, (tmp_path / "stderr").read_text()) == (128 + number, "")


def local_cluster(workers, **options):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, **options
    )


@posix
def test_a_killed_command_frees_the_cluster(endless, tmp_path):
    with local_cluster(2) as cluster:
        command, _ = endless("--cluster", cluster.scheduler_address)
        command.kill()
        assert soon(lambda: not list(tmp_path.glob("busy-*")), 20)


@pytest.fixture
def impatient(monkeypatch):
    with suppress(ImportError):
        monkeypatch.setattr("grmd_gui.studies.cluster.PATIENCE", 0.5)


def test_a_scheduler_with_no_workers(grmd, features_path, impatient):
    with local_cluster(0) as cluster:
        options = ["--cluster", cluster.scheduler_address]
        assert "no workers" in grmd("compare", features_path, *options, status=2)


@pytest.mark.parametrize("leaving", ["workers", "scheduler"])
def test_a_cluster_that_goes_away(impatient, leaving, caplog):
    with local_cluster(1, processes=False, protocol="tcp") as cluster:
        results = Workers(cluster=cluster.scheduler_address).run([int] * 10)
        next(results)
        if leaving == "workers":
            cluster.sync(cluster.workers[0].close)
        else:
            cluster.close()
        with pytest.raises(InputError, match="no workers" if leaving == "workers" else "stopped"):
            list(results)
    assert not any(r.exc_info for r in caplog.records if r.name == "distributed.client")


def test_workers_that_lack_the_package(grmd, features_path):
    from distributed import Client

    def uninstall():
        sys.modules.update({name: None for name in sys.modules if name.startswith("grmd_gui")})
        sys.modules["grmd_gui"] = None

    with local_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        client.run(uninstall)
        options = ["--cluster", cluster.scheduler_address]
        assert "on every worker" in grmd("compare", features_path, *options, status=2)


def test_growing_workers_need_no_warning_and_no_filter():
    def grow():
        sys.kept = [*getattr(sys, "kept", []), np.ones(40_000_000)][-2:]
        time.sleep(1.1)  # loky measures at most once a second

    list(Workers(2).run([int] * 2))  # libraries may add filters as they are imported
    with warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()
        list(Workers(2).run([grow] * 5))
        assert warnings.filters == []
    assert [str(warning.message) for warning in caught if warning.category is UserWarning] == []
    with pytest.raises(InputError, match="process ended"):  # which also frees that memory
        list(Workers(2).run([lambda: os._exit(1)]))
