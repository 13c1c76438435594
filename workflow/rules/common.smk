# Every rule fills one folder of the store, whose name holds the digest of all that the result
# depends on. A job therefore runs exactly when its output is missing, and time stamps are ignored.

# With `exec`, the job's parent is Snakemake itself, and the job ends if that is killed.
RUN_STEP = "exec {params.step:q} {output:q} {threads}"


wildcard_constraints:
    key=r"[0-9a-f]+-\d+",


def needs(step):
    return lambda wildcards: [
        ancient(path) for path in wiring.needs(step, wildcards.key)
    ]


def likelihood_threads(step):
    return lambda wildcards: wiring.threads(step, wildcards.key)


def slowest_sampler_first(wildcards):
    return 3 if wiring.kind("sample", wildcards.key) == "sample dynesty" else 2


def study_of_figures(wildcards):
    return wiring.study("figures", wildcards.key)


def result_needs(wildcards):
    folder, marker = wiring.file_needs(wildcards.path)
    return [ancient(folder), marker]


# Snakemake reruns a job when a parameter changes, unless its function takes `output`.
def step_command(wildcards, output):
    return wiring.command()


def job_title(wildcards, output):
    return wiring.title(output[0])


def result_command(wildcards, output):
    return wiring.file_command(wildcards.path)
