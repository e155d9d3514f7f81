"""Stages, and all that another package needs to add one."""

from suiko.runs.job import Job
from suiko.stages.base import Phase, Stage, load_stages

__all__ = ["Job", "Phase", "Stage", "load_stages"]
