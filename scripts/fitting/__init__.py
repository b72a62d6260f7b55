"""The parts of fit_evidence.py."""
