"""The `visual-tracker` command."""
