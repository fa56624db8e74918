"""The release's number, which the build and every saved result read."""

VERSION = "0.2.0"
