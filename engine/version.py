"""The release number, which runs and weights record."""

VERSION = "0.2.0"
