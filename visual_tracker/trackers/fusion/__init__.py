"""The default tracker, and the locators that only it uses."""
