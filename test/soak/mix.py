"""Judges the workload of mix.bash from sacct's rows alone, and prints JSON.

Usage: mix.py START END <ROWS
"""

import json
import re
import sys
from collections import namedtuple

CAP = 8
SLACK = 120  # seconds that the driver and the scheduler may take within a step

Job = namedtuple("Job", "id submit start end limit gpus")


def read_jobs(rows, start, end):
    """A job that had not started by `end` gets that as its start."""
    for row in rows:
        job_id, submit, began, ended, minutes, tres, _ = row.rstrip("\n").split("|")
        if int(submit) < start:
            continue
        began = int(began) if began.isdigit() else end
        gpus = int(re.search(r"gres/gpu=(\d+)", tres).group(1))
        yield Job(int(job_id), int(submit), min(began, end), min(int(ended), end), int(minutes) * 60, gpus)


def rank(job):
    return (job.gpus < CAP, job.id)


def running_at(jobs, time):
    return [job for job in jobs if job.start <= time < job.end]


def bound_of(job, jobs):
    """By when the jobs that were in its way, once it was first in line, had to have ended.

    None if it was never first in line while it lacked room."""
    ahead = [other for other in jobs if rank(other) < rank(job) and other.submit <= job.start]
    first_from = max([job.submit] + [other.start for other in ahead])
    if first_from + SLACK >= job.start:
        return None
    in_the_way = sorted(running_at(jobs, first_from), key=lambda other: other.start + other.limit)
    bound = first_from
    while job.gpus + sum(other.gpus for other in in_the_way) > CAP:
        ending = in_the_way.pop(0)
        bound = ending.start + ending.limit
    return bound


def passed_a_large_job(job, large):
    return any(other.submit + SLACK < job.start < other.start for other in large)


def main():
    start, end = map(int, sys.argv[1:])
    jobs = list(read_jobs(sys.stdin, start, end))
    large = [job for job in jobs if job.gpus == CAP]
    bounds = {job: bound_of(job, jobs) for job in jobs}
    bounded = [job for job in jobs if bounds[job]]
    json.dump(
        {
            "started": sum(job.start < end for job in jobs),
            "large": len(large),
            "large_started": sum(job.start < end for job in large),
            "longest_large_wait": max(job.start - job.submit for job in large) // 60,
            "bounded": len(bounded),
            "late": [job.id for job in bounded if job.start > bounds[job] + SLACK],
            "passed": sum(passed_a_large_job(job, large) for job in jobs if job.start < end),
            "most_held": max(sum(other.gpus for other in running_at(jobs, job.start)) for job in jobs),
            "use": sum(job.gpus * max(job.end - job.start, 0) for job in jobs) / CAP / (end - start),
        },
        sys.stdout,
    )
    print()


main()
