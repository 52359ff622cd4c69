"""What the command-line tests share. conftest.py turns most of it into fixtures.

binary    runs tfev: to its end, in the background, or on a terminal
events    builds and parses event files with TensorBoard's own protos, without tfev
board     reads a log directory through TensorBoard's Python reader and its Rust data server
selection which points survive the overlap rules and ranges, in plain Python
release   where the released binary is
corpus    the logs from real writers, and the tables of what they hold
"""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
