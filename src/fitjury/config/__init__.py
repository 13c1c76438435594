"""Reads and validates configs."""
