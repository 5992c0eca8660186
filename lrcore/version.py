"""Here and not only in the package's metadata, as a hosted app runs without being installed."""

VERSION = "0.2.0"
