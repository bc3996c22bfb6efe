"""Where koikoi's own code lies. In a checkout, three of its folders are beside the package and not inside it."""

import sys
from pathlib import Path

PACKAGE_FOLDER = Path(sys.modules["koikoi"].__path__[0])
SOURCE_FOLDERS = PACKAGE_FOLDER, *(Path(__file__).parents[1] / name for name in ("engine", "strategies", "tournament"))
