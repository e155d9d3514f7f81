"""Takes matches out of whole assembly files, into new C files."""
