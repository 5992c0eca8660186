"""The objective and the algorithms that minimise it. They see arrays, never names."""
