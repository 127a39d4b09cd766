"""Helpers that know nothing about trees."""
