"""Objects and variables on the stack. The pass is in separation.py."""
