"""Turning files, folders and arrays into upright RGB frames."""
