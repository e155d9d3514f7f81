"""Parameters, arguments and the result. The pass is in resolution.py."""
