"""What runs only on a GPU: its trial against the CPU, and affinity propagation."""
