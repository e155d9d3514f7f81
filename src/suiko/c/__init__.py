"""C syntax and types. Nothing here knows assembly."""
