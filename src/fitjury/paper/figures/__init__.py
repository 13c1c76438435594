"""Figures at a journal's sizes. Only this package imports Matplotlib."""
