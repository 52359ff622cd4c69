"""Reads a log directory as real TensorBoard does, with sampling off.

Both of TensorBoard's readers serve its tabs through one interface, the data provider, and so they do here. A
Board keeps running: after a change to the log, `reload()` shows what an open dashboard would show.
"""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import Any

import grpc
import tensorboard_data_server
from tensorboard.backend.event_processing import data_provider, plugin_event_multiplexer
from tensorboard.context import RequestContext
from tensorboard.data import grpc_provider
from tensorboard.plugins import base_plugin
from tensorboard.plugins.hparams import api_pb2, backend_context, list_session_groups

PLUGINS = ["scalars", "histograms", "images", "audio", "text", "hparams", "pr_curves"]
EVERY_POINT = 10**9

Series = dict[str, list[tuple[int, Any]]]


class Board:
    """Each query returns {tag: [(step, value), ...]} for one run."""

    provider: Any

    def reload(self) -> Board:
        raise NotImplementedError

    def close(self) -> None:
        """Ends whatever the reader started."""

    def runs(self) -> list[str]:
        return sorted(run.run_name for run in self.provider.list_runs(RequestContext(), experiment_id=""))

    def scalars(self, run: str = ".") -> Series:
        return self._read(self.provider.read_scalars, "scalars", run, lambda point: point.value)

    def wall_times(self, run: str = ".") -> Series:
        """Of the scalars."""
        return self._read(self.provider.read_scalars, "scalars", run, lambda point: point.wall_time)

    def tensors(self, plugin: str, run: str = ".") -> Series:
        return self._read(self.provider.read_tensors, plugin, run, lambda point: point.numpy)

    def histograms(self, run: str = ".") -> Series:
        """A value is an array with the row (left, right, count) for each bucket."""
        return self.tensors("histograms", run)

    def text(self, run: str = ".") -> Series:
        return self._read(self.provider.read_tensors, "text", run, lambda point: point.numpy.item().decode())

    def images(self, run: str = ".") -> Series:
        """A value is the list of encoded pictures, without the width and height that precede them."""

        def pictures(point: Any) -> list[bytes]:
            return [self.provider.read_blob(RequestContext(), blob_key=b.blob_key) for b in point.values[2:]]

        return self._read(self.provider.read_blob_sequences, "images", run, pictures)

    def session_groups(self) -> list[Any]:
        """The rows of the HParams tab, as SessionGroup protos."""
        request = api_pb2.ListSessionGroupsRequest(slice_size=1000, allowed_statuses=api_pb2.Status.values())
        context = backend_context.Context(base_plugin.TBContext(data_provider=self.provider))
        return list(list_session_groups.Handler(RequestContext(), context, "", request).run().session_groups)

    def hparams(self, run: str = ".") -> dict[str, Any]:
        (group,) = (g for g in self.session_groups() if any(session.name == run for session in g.sessions))
        return {name: getattr(value, value.WhichOneof("kind")) for name, value in group.hparams.items()}

    @staticmethod
    def _read(query: Any, plugin: str, run: str, value_of: Any) -> Series:
        found = query(RequestContext(), experiment_id="", plugin_name=plugin, downsample=EVERY_POINT)
        return {tag: [(p.step, value_of(p)) for p in points] for tag, points in found.get(run, {}).items()}


class PythonBoard(Board):
    """What `tensorboard --load_fast=false` runs."""

    def __init__(self, logdir: Path) -> None:
        self._logdir = str(logdir)
        self._multiplexer = plugin_event_multiplexer.EventMultiplexer(
            size_guidance={"tensors": 0}, tensor_size_guidance=dict.fromkeys(PLUGINS, 0)
        )
        self.provider = data_provider.MultiplexerDataProvider(self._multiplexer, self._logdir)

    def reload(self) -> Board:
        self._multiplexer.AddRunsFromDirectory(self._logdir)
        self._multiplexer.Reload()
        return self


class RustBoard(Board):
    """The data server that plain `tensorboard` runs, on loopback.

    It reloads without a pause and logs each cycle. Between calls nobody reads that log, so the pipe fills and
    the loader waits at no cost.
    """

    def __init__(self, logdir: Path) -> None:
        everything = ",".join(f"{plugin}=all" for plugin in PLUGINS)
        command = [tensorboard_data_server.server_binary(), f"--logdir={logdir}", "--host=127.0.0.1"]
        command += ["--port=0", "--reload=0", "--verbose", "--die-after-stdin"]
        command += [f"--samples-per-plugin={everything}"]
        pipe = subprocess.PIPE
        self._server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, bufsize=0)
        assert self._server.stdout
        self._log = self._server.stdout

        port = int(self._await(b"listening on").rpartition(b":")[2])
        address = f"127.0.0.1:{port}"
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        self._channel = grpc.insecure_channel(address, options)
        self.provider = grpc_provider.GrpcDataProvider(address, grpc_provider.make_stub(self._channel))

    def reload(self) -> Board:
        os.read(self._log.fileno(), 1 << 20)  # All that it logged before this call.
        self._await(b"Finished load cycle")  # This cycle may have begun before the call.
        self._await(b"Finished load cycle")
        return self

    def close(self) -> None:
        self._channel.close()
        self._server.kill()
        self._server.communicate()

    def _await(self, words: bytes) -> bytes:
        for line in self._log:
            if words in line:
                return bytes(line)
        raise AssertionError("TensorBoard's data server ended")


READERS = {"python": PythonBoard, "rust": RustBoard}


def is_installed(reader: str) -> bool:
    return reader == "python" or tensorboard_data_server.server_binary() is not None
