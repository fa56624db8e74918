"""Choices that must wait to see what else happens in the same instant."""
