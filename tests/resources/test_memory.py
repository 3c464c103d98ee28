import sys

import pytest

import ngramkit as nk
from ngramkit.resources import memory
from ngramkit.resources.job import Job


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("2G", 2 << 30),
        ("512mb", 512 << 20),
        (" 1.5 GiB", 3 << 29),
        ("4096", 4096),
        (2e9, 2 * 10**9),
    ],
)
def test_sizes(written, size):
    assert memory.parse_size(written) == size


@pytest.mark.parametrize("written", ["", "lots", "-1G", "0G", "2", 2, True, "1,5G", float("nan")])
def test_what_is_no_size_is_refused(written):
    with pytest.raises(nk.InputError, match="such as 512M"):
        nk.count(["a"], memory=written)


@pytest.mark.parametrize(
    ("listing", "files"),
    [
        (
            "0::/pods/one\n",
            {
                "pods/one/memory.max": "max",
                "pods/memory.max": "1000",
                "pods/memory.current": "700",
                "pods/memory.stat": "anon 300\nactive_file 100\ninactive_file 300\n",
            },
        ),
        (
            "5:cpu,cpuacct:/\n4:memory:/docker/hidden-by-the-mount\n0::/\n",
            {
                "memory/memory.limit_in_bytes": "1000",
                "memory/memory.usage_in_bytes": "350",
                "memory/memory.stat": "total_inactive_file 50\n",
            },
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limit_counts(saved, tmp_path, listing, files):
    saved(listing, "proc/self/cgroup")
    for name, content in files.items():
        saved(content, f"sys/fs/cgroup/{name}")
    assert list(memory.left_in_cgroups(tmp_path)) == [700]


def test_the_default_is_half_of_the_tightest_limit(monkeypatch):
    monkeypatch.setattr(memory, "left_in_cgroups", lambda root: [1 << 40, 100 << 20])
    assert Job().budget == 50 << 20
    assert Job("10%").budget == 10 << 20


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize(
    "command", ["lm train -o m.ngk", "lm train -o m.arpa", "count -n 1-5 --documents"]
)
def test_the_peak_follows_the_budget(dictionary, tmp_path, command):
    from measure import peak_megabytes

    def peak(text, budget):
        words = command.replace(" m.", f" {tmp_path}/m.").split()
        line = sys.executable, "-m", "ngramkit", *words, text, "--pretokenized", "--memory", budget
        return peak_megabytes(*line)

    short = tmp_path / "short.txt"
    short.write_bytes(
        dictionary.test.read_bytes().rpartition(b"\n")[0][:20_000].rpartition(b" ")[0]
    )
    least = min(peak(short, "10K") for _ in range(2))  # The first run may compile.
    assert peak(dictionary.train, "100M") - least < 130
    assert not (tmp_path / "m.ngk").exists() or (tmp_path / "m.ngk").stat().st_size > 200e6


def test_a_budget_that_cannot_be_kept_is_remarked_on():
    with pytest.warns(nk.DataWarning, match="need about 2.0G .* 100M cannot be kept"):
        Job("100M").shard_capacity(10**6, 100, 2 << 30)
