"""Finding GPUs, and trusting one only after it has matched the CPU."""
