"""Changes to C that more than one of the lifter, the search and the stages make. Each opens with an example."""
