"""Tables: find their header and their columns, and stream their rows."""
