"""Canary's version, as in pyproject.toml. A Lambda layer has no package metadata to ask."""

VERSION = "0.2.0"
