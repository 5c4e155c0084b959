"""Comparing models on one data set, as the papers do."""
