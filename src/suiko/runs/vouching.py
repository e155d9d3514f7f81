"""After a miss: tests the nearest drafts, until one is found that may be handed over."""

from suiko.runs.drafts import GIVEN, LIFTED, Judged
from suiko.runs.job import Job
from suiko.runs.testing import why_untested

# C with no root may not use up the time that it takes to test the C which would be handed over in its place.
_SHARE_KEPT_FOR_THE_ROOTED = 1 / 3


def vouch(job: Job) -> None:
    began = job.cpu_seconds
    job.deadline = began + job.options.closing_seconds
    for spare in [spare for spare in job.spares if spare.root in (LIFTED, GIVEN)][:1]:
        job.submit_spare(spare)
    if not why_untested(job.judge):
        _test_nearest_first(job)
    job.result.testing_seconds = round(job.result.testing_seconds + job.cpu_seconds - began, 3)
    _explain(job)


def _test_nearest_first(job: Job) -> None:
    kept_back = _SHARE_KEPT_FOR_THE_ROOTED * job.options.closing_seconds
    tested: set[str] = set()
    is_decidable = True
    while job.cpu_left > 0 and not job.is_solved:
        sound = job.nearest_sound()
        owes_a_test = sound is not None and sound.source not in tested
        rootless_seconds = job.cpu_left - kept_back if owes_a_test else job.cpu_left
        draft = _next_to_test(job, tested, is_decidable and rootless_seconds > 0)
        if draft is None:
            if sound or not job.spares:
                return
            job.submit_spare(job.spares[0])
            continue
        tested.add(draft.source)
        if job.standing.status(draft) in ("", "undecided"):
            job.test(draft, job.cpu_left if draft.root else rootless_seconds)
        status = job.standing.status(draft)
        # What inputs do not reach in one candidate, they do not reach in the next.
        is_decidable = is_decidable and status != "undecided"
        if status == "different" and job.spares and job.cpu_left > kept_back:
            job.submit_spare(job.spares[0])


def _next_to_test(job: Job, tested: set[str], tries_rootless: bool) -> Judged | None:
    """The nearest that a test could clear, unless a nearer one is clear already."""
    for draft in sorted(job.drafts, key=lambda draft: draft.nearness):
        if draft.source in tested:
            if not job.standing.doubt(draft):
                return None
        elif draft.root or (tries_rootless and not draft.is_undefined) or not job.standing.doubt(draft):
            return draft
    return None


def _explain(job: Job) -> None:
    result = job.result
    if result.behaviour and result.behaviour.status == "different":
        result.notes.append(f"Like your draft, it does not do what the target does. {result.behaviour.reason}")
    if job.drafts and result.source is None:
        nearest = min(job.drafts, key=lambda draft: draft.nearness)
        found = job.standing.behaviours.get(nearest.source)
        why = f"{job.standing.doubt(nearest)} {found.reason if found else why_untested(job.judge)}".strip()
        result.notes.append(
            "No C was shown to do what the target does, so none is handed over. "
            f"The nearest attempt, at distance {nearest.verdict.distance}, is in report.html. {why}"
        )
