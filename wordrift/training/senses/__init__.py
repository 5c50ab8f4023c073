"""The objective that brings usages with one meaning close."""
