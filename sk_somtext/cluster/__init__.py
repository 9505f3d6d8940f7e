"""Clusters and maps."""
