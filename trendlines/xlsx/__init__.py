"""The file format: package, cells, references and charts. It knows no statistics."""
