"""CUDA builds."""
