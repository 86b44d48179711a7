"""Pieces that training recipes share."""
