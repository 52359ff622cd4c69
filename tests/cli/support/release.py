"""The released tfev, which `make cli-test` builds from the git history."""

import os
from pathlib import Path

from support import ROOT

BINARY = Path(os.environ.get("TFEV_RELEASED", ROOT / "build" / "released" / "build" / "tfev")).resolve()
IS_MISSING = "the released tfev is not built; that needs the git history"
