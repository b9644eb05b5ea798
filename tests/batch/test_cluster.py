"""A batch on a scheduler and two worker processes, all started here on 127.0.0.1."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from tests.batch.support import CLEANING, assert_same, orders
from workbench.batch.running import run_batch
from workbench.errors import WorkbenchError

SECONDS = 120


def start_cluster(folder, **options):
    return LocalCluster(
        host="127.0.0.1",
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(folder),
        silence_logs=logging.CRITICAL,
        **options,
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("workers"), n_workers=2) as started:
        yield started


@pytest.mark.parametrize("lose_a_worker", [False, True])
def test_two_workers_give_what_one_process_does(cluster, lose_a_worker, open_text, tmp_path):
    project = open_text(orders(400))
    for step in CLEANING:
        project.apply(step)
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=SECONDS)
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
    victims = workers[:lose_a_worker]

    def watch(title, done, total):
        if "moving rows" in title and done == 1 and victims:
            victims.pop().kill()

    pool = ThreadPoolExecutor(1)
    batch = pool.submit(
        run_batch, project.recipe(), [project.source.path], tmp_path / "out",
        cluster.scheduler_address, part_bytes=2_000, exact=True, watcher=watch,
    )  # fmt: skip
    pool.shutdown(wait=False)
    assert len(batch.result(SECONDS).outputs) > 3
    assert_same(tmp_path / "out", project, tmp_path)
    assert [worker.is_running() for worker in workers] == [not lose_a_worker, True]


def test_workers_without_memory_end_the_batch_and_do_not_hang_it(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.batch.workers.WAIT_SECONDS", 1)
    (tmp_path / "in.csv").write_text(orders(5))
    with start_cluster(tmp_path, n_workers=1, processes=False, protocol="tcp") as cluster:

        def starve(title, done, total):
            cluster.workers[0].memory_manager.memory_limit = 1
            deadline = time.monotonic() + SECONDS
            while cluster.workers[0].status.name != "paused":
                assert time.monotonic() < deadline
                time.sleep(0.01)

        with pytest.raises(WorkbenchError, match="has the memory"):
            run_batch(
                {"steps": []}, [tmp_path / "in.csv"], tmp_path / "out",
                cluster.scheduler_address, watcher=starve,
            )  # fmt: skip
    assert not (tmp_path / "out").exists()
