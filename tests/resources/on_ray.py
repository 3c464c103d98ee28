"""Tests with a real Ray. `test_ray.py` runs them in a network namespace."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

import ngramkit as nk
from ngramkit.lm import in_shards
from ngramkit.resources import cluster
from ngramkit.resources.job import Job


@pytest.fixture(scope="module", autouse=True)
def only_loopback():
    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"]


@pytest.fixture(scope="module")
def files(tmp_path_factory, manual):
    folder = tmp_path_factory.mktemp("texts")
    for number in range(5):
        rows = (
            f"{('a', 'B', 'b')[at % 3]}\t{line}\n" for at, line in enumerate(manual[0][number::5])
        )
        text = "label\ttext\n" + "".join(rows).replace('"', "")
        (folder / f"{number}.tsv").write_text(text, "utf-8")
    return sorted(folder.iterdir())


def saved(result, folder):
    result.save(folder / "result.ngk")
    return (folder / "result.ngk").read_bytes()


def command(*words):
    line = [sys.executable, "-m", "ngramkit", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True)


def test_without_an_address_a_private_ray_is_started_and_stopped(files, tmp_path):
    def texts():
        family = psutil.Process().children(recursive=True)
        assert "raylet" in [process.name() for process in family]
        listening = psutil.net_connections("tcp")
        hosts = {one.laddr.ip for one in listening if one.status == "LISTEN"}
        assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}
        assert 8265 not in [one.laddr.port for one in listening]  # the dashboard's
        raylet = next(process for process in family if process.name() == "raylet")
        assert raylet.environ()["RAY_USAGE_STATS_ENABLED"] == "0"
        yield from nk.read(files[0])

    on_ray = nk.count(texts(), (1, 2), engine="ray")
    assert not ray.is_initialized()
    assert saved(on_ray, tmp_path) == saved(nk.count(nk.read(files[0]), (1, 2)), tmp_path)


def test_an_address_where_nothing_listens_is_one_line(files):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = command("count", files[0], "--ray", "{}:{}".format(*unused.getsockname()))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot reach Ray" in done.stderr


class TestTwoNodes:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def address():
        with cluster._private():
            nodes = Cluster()
            for _ in range(2):
                nodes.add_node(num_cpus=1, include_dashboard=False, object_store_memory=200 << 20)
            nodes.wait_for_nodes()
            ray.init(nodes.address)
            yield nodes.address
            ray.shutdown()
            nodes.shutdown()

    def test_both_nodes_work(self):
        def node(_):
            sum(range(3_000_000))
            return ray.get_runtime_context().get_node_id()

        with Job(engine="ray") as job:
            assert len(set(job.map("test", node, range(40)))) == 2

    def test_training_on_many_files(self, files, tmp_path, monkeypatch):
        made, count_shards = [], in_shards.count_shards
        monkeypatch.setattr(
            in_shards, "count_shards", lambda *a: made.append(count_shards(*a)) or made[0]
        )
        options = {"order": 4, "prune": (0, 0, 1), "min_count": 2}
        on_ray = nk.LanguageModel.train(nk.read(*files), engine="ray", temp_dir=tmp_path, **options)
        assert not any(tmp_path.iterdir())
        assert saved(on_ray, tmp_path) == saved(
            nk.LanguageModel.train(nk.read(*files), **options), tmp_path
        )
        trigrams = [size for (_, n), size in made[0].slots.items() if n == 3]
        assert max(trigrams) < sum(trigrams) / 4

    def test_counting_with_the_labels_that_the_workers_read(self, files, tmp_path):
        docs, same = nk.read(*files), nk.read(*files)
        on_ray = nk.count(docs, (1, 3), by=True, documents=True, engine="ray")
        assert saved(on_ray, tmp_path) == saved(
            nk.count(same, (1, 3), by=True, documents=True), tmp_path
        )
        assert docs.summary == same.summary

    def test_a_dataset(self, manual, tmp_path):
        rows = [{"id": number, "text": line} for number, line in enumerate(manual[0])]
        dataset = ray.data.from_items(rows, override_num_blocks=7).map_batches(lambda batch: batch)
        on_ray = nk.LanguageModel.train(dataset, 3)
        assert saved(on_ray, tmp_path) == saved(nk.LanguageModel.train(manual[0], 3), tmp_path)
        assert on_ray.perplexity(dataset) == pytest.approx(on_ray.perplexity(manual[0]))
        with pytest.raises(nk.InputError, match="select_columns"):
            nk.count(ray.data.from_items([{"a": "x", "b": "y"}]))

    def test_workers_that_are_killed_in_mid_task(self, manual, tmp_path, monkeypatch):
        """In each step, one dies with its files written and its result lost."""
        deaths, plain = tmp_path / "deaths", cluster.Cluster.map
        deaths.mkdir()

        def deadly_map(self, work, tasks):
            marker = deaths / getattr(work, "func", work).__name__

            def deadly(task):
                result = work(task)
                if not marker.exists():
                    marker.touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                return result

            return plain(self, deadly, tasks)

        monkeypatch.setattr(cluster.Cluster, "map", deadly_map)
        on_ray = nk.LanguageModel.train(manual[0], 3, engine="ray")
        assert {"count", "send_on", "_look_up", "estimate"} < {
            file.name for file in deaths.iterdir()
        }
        assert saved(on_ray, tmp_path) == saved(nk.LanguageModel.train(manual[0], 3), tmp_path)

    def test_a_workers_error_and_remark_reach_the_user(self, tmp_path):
        names = [tmp_path / name for name in ("a.txt", "b.txt")]
        names[0].write_text("plain words\n")
        names[1].write_bytes("Le café était très chaud, et la crème brûlée.\n".encode("cp1252"))
        with pytest.warns(nk.DataWarning, match="b.txt, line 1 is not UTF-8"):
            assert nk.count(nk.read(*names), engine="ray")["café"] == 1
        with pytest.raises(nk.InputError, match="not valid UTF-8"):
            nk.count(nk.read(*names, encoding="utf-8"), engine="ray")

    def test_the_command(self, address, files, tmp_path):
        for name, more in ("ray.arpa", ["--ray", address]), ("own.arpa", []):
            done = command("lm", "train", *files, "-n", 2, "-o", tmp_path / name, *more)
            assert done.returncode == 0, done.stderr
        assert (tmp_path / "ray.arpa").read_bytes() == (tmp_path / "own.arpa").read_bytes()

    def test_models_in_map_batches_are_read_from_shared_memory(self, model, manual):
        texts = manual[1][:200]
        labels = [len(text) % 2 for text in texts]
        classifiers = [
            nk.Classifier(how).fit(texts, labels) for how in ("linear", "language-model")
        ]

        def is_shared(array):
            for line in Path("/proc/self/maps").read_text().splitlines():
                start, stop = (int(end, 16) for end in line.split()[0].split("-"))
                if start <= array.ctypes.data < stop:
                    return line.split()[1].endswith("s")
            return False

        def scored(batch):
            arrays = model._index.levels[-1], classifiers[0]._model.table
            found = {f"class{at}": one.predict(batch["item"]) for at, one in enumerate(classifiers)}
            found["shared"] = np.full(len(batch["item"]), all(map(is_shared, arrays)))
            return batch | found | {"score": model.score_batch(batch["item"])}

        rows = ray.data.from_items(texts, override_num_blocks=4).map_batches(scored).take_all()
        items = [row["item"] for row in rows]
        assert sorted(items) == sorted(texts)
        assert all(row["shared"] for row in rows)
        assert [row["score"] for row in rows] == model.score_batch(items).tolist()
        for at, one in enumerate(classifiers):
            assert [row[f"class{at}"] for row in rows] == one.predict(items).tolist()
