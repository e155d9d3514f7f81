"""The pages: a run's report, a comparison of runs, and the atlas."""
