# Needs snakemake-executor-plugin-slurm, and a results folder that the nodes share.
executor: slurm
jobs: 100
max-threads: 8
latency-wait: 60
