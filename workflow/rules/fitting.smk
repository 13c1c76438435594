rule data:
    """Reads or simulates the data, and tries the model on them."""
    input:
        needs("data"),
    output:
        directory(wiring.out("data")),
    log:
        wiring.log("data"),
    priority: 4
    conda:
        "../envs/shell.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        step=step_command,
        title=job_title,
    message:
        "{params.title}"
    shell:
        RUN_STEP


# Refuses a comparison of different data, before any sampling.
use rule data as match with:
    input:
        needs("match"),
    output:
        directory(wiring.out("match")),
    log:
        wiring.log("match"),


# One job for each sampler.
use rule data as sample with:
    input:
        needs("sample"),
    output:
        directory(wiring.out("sample")),
    log:
        wiring.log("sample"),
    priority: slowest_sampler_first
    threads: likelihood_threads("sample")
    resources:
        mem_mb=2000,
        runtime=1440,


# Evaluates a noisy likelihood again at a nested run's points.
use rule data as realise with:
    input:
        needs("realise"),
    output:
        directory(wiring.out("realise")),
    log:
        wiring.log("realise"),
    priority: 3
    threads: likelihood_threads("realise")
    resources:
        mem_mb=2000,
        runtime=1440,


use rule data as reweight with:
    input:
        needs("reweight"),
    output:
        directory(wiring.out("reweight")),
    log:
        wiring.log("reweight"),


use rule data as verdict with:
    input:
        needs("verdict"),
    output:
        directory(wiring.out("verdict")),
    log:
        wiring.log("verdict"),
