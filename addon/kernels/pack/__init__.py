"""Arranging islands in the texture."""
