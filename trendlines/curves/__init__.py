"""One x and one y: least squares, the six types, equation text, smoothing and custom curves."""
