# A job runs in the Python that runs Snakemake, because a result's key holds the versions of that
# Python's libraries. environment.yml builds it. Beyond that, a job needs only a shell.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bash
  - coreutils
