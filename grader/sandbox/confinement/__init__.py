"""What keeps a child from the rest of the machine. `sandbox.probe` proves that it holds."""
