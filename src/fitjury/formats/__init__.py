"""Files: data tables, our own results, and other tools' chains."""
