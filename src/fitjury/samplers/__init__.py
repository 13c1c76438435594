"""The four methods, behind one interface."""
