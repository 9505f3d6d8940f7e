"""Distances between sparse rows, and exact search among them."""
