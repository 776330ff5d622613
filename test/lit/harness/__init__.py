"""Builds and runs the lit tests for one configuration."""
