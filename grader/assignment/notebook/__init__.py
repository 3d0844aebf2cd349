"""An assignment that is written as one solved notebook."""
