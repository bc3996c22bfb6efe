"""Bot tournaments and AI search for Hanafuda Koi-Koi."""

from pathlib import Path

# In a checkout, engine/, strategies/ and tournament/ lie beside this folder and not inside it.
if not (Path(__file__).parent / "engine").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
