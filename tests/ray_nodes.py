"""A Ray cluster of two nodes on loopback."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

_PROGRAM = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
node = dict(num_cpus=1, object_store_memory=80_000_000, node_ip_address="127.0.0.1", include_dashboard=False)
cluster.add_node(**node)
cluster.add_node(**node)
print("address", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@contextmanager
def two_nodes():
    """Gives the cluster's address, and the environment for a program that joins it."""
    with tempfile.TemporaryDirectory() as home:  # Short, since the sockets' paths have a limit.
        # Without this file, Ray's head asks cloud metadata addresses where it is, even with its statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps every node on loopback.
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _PROGRAM], env=environment, **pipes) as cluster:
            try:
                yield next(line.split()[1] for line in cluster.stdout if line.startswith("address")), environment
            finally:
                cluster.communicate()
