"""Tables, macros and the methods paragraph, all from a summary."""
