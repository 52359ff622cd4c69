"""Asks TensorBoard's web server, on loopback, what each of its tabs shows of a log.

The server is TensorBoard's own application with its default plugins, over one of the readers of board.py.
It runs in this process, because HParams and Custom Scalars look at a whole log directory: each log needs its
own application, and a process for each would take seconds.
"""

from __future__ import annotations

import http.client
import json
import socketserver
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from wsgiref import simple_server

from tensorboard import default, program
from tensorboard.backend import application
from tensorboard.plugins.hparams import api_pb2

from support.board import Board

# (plugin, run, tag): what is shown there. What belongs to no run or tag has "" for it.
View = dict[tuple[str, str, str], Any]
Entries = Iterator[tuple[str, str, Any]]


class QuietHandler(simple_server.WSGIRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


class ThreadedServer(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    request_queue_size = 64


class Dashboard:
    """Each method named after a plugin gives the run, the tag and the content of all that its tab shows."""

    TABS = (
        "scalars",
        "timeseries",
        "histograms",
        "distributions",
        "images",
        "audio",
        "text",
        "pr_curves",
        "mesh",
        "graphs",
        "hparams",
        "custom_scalars",
        "projector",
    )

    def __init__(self, board: Board, logdir: Path) -> None:
        tensorboard = program.TensorBoard(plugins=default.get_plugins(), assets_zip_provider=lambda: None)
        tensorboard.configure(logdir=str(logdir))
        app = application.TensorBoardWSGIApp(tensorboard.flags, tensorboard.plugin_loaders, board.provider)
        self._server = simple_server.make_server("127.0.0.1", 0, app, ThreadedServer, QuietHandler)
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def view(self) -> View:
        def ask(tab: str) -> View:
            return {(tab, run, tag): shown for run, tag, shown in getattr(self, tab)()}

        # A lone request to the data server mostly waits, so all tabs are asked at once.
        with ThreadPoolExecutor(len(self.TABS)) as pool:
            return {key: shown for part in pool.map(ask, self.TABS) for key, shown in part.items()}

    def get(self, route: str, **query: Any) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self._server.server_port)
        connection.request("GET", f"/data/{route}?{urlencode(query)}")
        response = connection.getresponse()
        body = response.read()
        connection.close()
        assert response.status == 200, (route, query, body)
        return json.loads(body) if "json" in response.headers["Content-Type"] else body

    def _tags(self, plugin: str) -> list[tuple[str, str]]:
        return [(run, tag) for run, tags in self.get(f"plugin/{plugin}/tags").items() for tag in tags]

    def _series(self, plugin: str) -> Entries:
        for run, tag in self._tags(plugin):
            yield run, tag, self.get(f"plugin/{plugin}/{plugin}", run=run, tag=tag)

    def _media(self, plugin: str, route: str) -> Entries:
        for run, tag, points in self._series(plugin):
            for point in points:
                point["content"] = self.get(f"plugin/{plugin}/{route}?{point.pop('query')}&")
            yield run, tag, points

    def scalars(self) -> Entries:
        return self._series("scalars")

    def histograms(self) -> Entries:
        return self._series("histograms")

    def distributions(self) -> Entries:
        return self._series("distributions")

    def text(self) -> Entries:
        return self._series("text")

    def images(self) -> Entries:
        return self._media("images", "individualImage")

    def audio(self) -> Entries:
        return self._media("audio", "individualAudio")

    def timeseries(self) -> Entries:
        for run, tags in self.get("plugin/timeseries/tags")["scalars"]["runTagInfo"].items():
            for tag in tags:
                request = json.dumps([{"plugin": "scalars", "tag": tag}])
                yield (
                    run,
                    tag,
                    self.get("plugin/timeseries/timeSeries", requests=request)[0]["runToSeries"][run],
                )

    def pr_curves(self) -> Entries:
        for run, tag in self._tags("pr_curves"):
            yield run, tag, self.get("plugin/pr_curves/pr_curves", run=run, tag=tag)[run]

    def mesh(self) -> Entries:
        for run, tag in self._tags("mesh"):
            parts = self.get("plugin/mesh/meshes", run=run, tag=tag)
            for part in parts:
                kind = {1: "VERTEX", 2: "FACE", 3: "COLOR"}[part["content_type"]]
                part["data"] = self.get(
                    "plugin/mesh/data", run=run, tag=tag, step=part["step"], content_type=kind
                )
            yield run, tag, sorted(parts, key=lambda part: (part["step"], part["content_type"]))

    def graphs(self) -> Entries:
        for run, info in self.get("plugin/graphs/info").items():
            if info["run_graph"]:
                yield run, "", self.get("plugin/graphs/graph", run=run)
            for tag, has in info["tags"].items():
                route = "graph" if has["op_graph"] or has["conceptual_graph"] else "run_metadata"
                conceptual = str(has["conceptual_graph"]).lower()
                yield run, tag, self.get(f"plugin/graphs/{route}", run=run, tag=tag, conceptual=conceptual)

    def hparams(self) -> Entries:
        """The tag "" has a session's hparams, and each other tag a column of metrics."""
        request = json.dumps({"sliceSize": 1000, "allowedStatuses": api_pb2.Status.keys()})
        for group in self.get("plugin/hparams/session_groups", request=request)["sessionGroups"]:
            for session in group["sessions"]:
                if group["hparams"]:
                    yield session["name"], "", group["hparams"]
                    for metric in session["metricValues"]:
                        yield session["name"], metric["name"]["tag"], metric["value"]

    def custom_scalars(self) -> Entries:
        if layout := self.get("plugin/custom_scalars/layout"):
            yield "", "", layout

    def projector(self) -> Entries:
        for run in self.get("plugin/projector/runs"):
            for embedding in self.get("plugin/projector/info", run=run)["embeddings"]:
                routes = {"tensor": "tensorPath", "metadata": "metadataPath", "sprite_image": "sprite"}
                routes["bookmarks"] = "bookmarksPath"
                name = embedding["tensorName"]
                files = [route for route, field in routes.items() if field in embedding]
                yield (
                    run,
                    name,
                    {route: self.get(f"plugin/projector/{route}", run=run, name=name) for route in files},
                )
