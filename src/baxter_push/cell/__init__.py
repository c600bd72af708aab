"""A cell is a table with an arm and cameras: its interface, its operator and its routines."""
