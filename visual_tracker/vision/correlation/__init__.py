"""Correlation filters, their windows and their responses."""
