"""Easystacks."""
