"""Assembling components and driving frames through them."""
