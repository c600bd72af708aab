"""A Ray cluster on loopback."""

import contextlib

import pytest


@contextlib.contextmanager
def two_nodes():
    with pytest.MonkeyPatch.context() as patch:
        for name in (
            "RAY_USAGE_STATS_ENABLED",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER",
        ):  # The second keeps it on loopback.
            patch.setenv(name, "0")
        ray = pytest.importorskip("ray", reason="the cluster extra is not installed")
        from ray.cluster_utils import Cluster

        # That server asks cloud metadata addresses where it runs, even with usage statistics off.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 1 << 27}
        cluster = Cluster(initialize_head=True, connect=True, head_node_args=node)
        try:
            cluster.add_node(**node)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()
